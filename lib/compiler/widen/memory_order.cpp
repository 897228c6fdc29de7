#include "compiler/widen/memory_order.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

#include "compiler/analysis/costs.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

bool has_one_word_each(const AccessGroup& group) {
  return group.method == Method::Span && group.is_dense() && !group.masked && group.words() > 1 &&
         group.members.size() == group.words() &&
         all_of(group.members, [&](const Neighbour& member) { return access_size(*member.access) == group.word; });
}

}  // namespace

void choose_memory_order(AccessGroup& stores, GroupOf group_of, const Variances& variances) {
  if (stores.loads() || !has_one_word_each(stores)) return;
  const Bundle stored = stored_values(stores);
  if (!all_equal(map_range(stored, [](const Value* value) { return value->getType(); }))) return;
  std::set<Bundle> seen{stored};
  SmallVector<Bundle> pending{stored};
  SmallVector<AccessGroup*> loads;
  std::size_t interleaved = 0;
  while (!pending.empty()) {
    const Bundle bundle = pending.pop_back_val();
    if (AccessGroup* group = group_of(bundle.front());
        is_loaded_by(bundle, group) && group->leader->getParent() == stores.leader->getParent()) {
      loads.push_back(group);
    } else if (is_one_operation(bundle, *stores.leader->getParent(), variances)) {
      for (const Bundle& operands : operands_of(bundle))
        if (seen.insert(operands).second) pending.push_back(operands);
    } else if (!all_of(bundle, [&](const Value* value) { return variances.of(value).same_in_lanes(); })) {
      ++interleaved;
    }
  }
  if (interleaved > loads.size()) return;
  stores.in_memory_order = true;
  stores.cost = stores.cost * static_cast<double>(interleaved) + cost::simple * stores.words();
  for (AccessGroup* group : loads) {
    group->in_memory_order = true;
    group->cost = cost::simple * group->words();
  }
}

Bundle stored_values(const AccessGroup& stores) {
  return Bundle(map_range(stores.members, [](const Neighbour& member) { return member.access->getOperand(0); }));
}

bool is_loaded_by(const Bundle& bundle, const AccessGroup* loads) {
  return loads != nullptr && has_one_word_each(*loads) &&
         std::ranges::equal(bundle, loads->members, {}, {}, &Neighbour::access);
}

bool is_one_operation(const Bundle& bundle, const BasicBlock& block, const Variances& variances) {
  const auto* first = dyn_cast<Instruction>(bundle.front());
  if (first == nullptr || all_equal(bundle) || !is_pure(*first) || is_per_lane(*first) || isa<GetElementPtrInst>(first))
    return false;
  const auto* call = dyn_cast<CallInst>(first);
  if (call != nullptr && (!isa<IntrinsicInst>(call) || any_of(call->args(), [&](const Use& operand) {
        return isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), operand.getOperandNo(), nullptr);
      })))
    return false;
  return all_of(bundle, [&](const Value* value) {
    const auto* each = dyn_cast<Instruction>(value);
    return each != nullptr && each->getParent() == &block && variances.of(each).varying &&
           each->isSameOperationAs(first, Instruction::CompareUsingIntersectedAttrs) && is_pure(*each) &&
           (call == nullptr || cast<CallInst>(each)->getCalledOperand() == call->getCalledOperand());
  });
}

SmallVector<Bundle, 3> operands_of(const Bundle& bundle) {
  const auto* first = cast<Instruction>(bundle.front());
  SmallVector<Bundle, 3> all(isa<CallInst>(first) ? cast<CallInst>(first)->arg_size() : first->getNumOperands());
  for (const auto& [position, operands] : enumerate(all))
    for (Value* value : bundle)
      operands.push_back(cast<Instruction>(value)->getOperand(static_cast<unsigned>(position)));
  return all;
}

}  // namespace vcc::compiler
