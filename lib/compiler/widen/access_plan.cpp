#include "compiler/widen/access_plan.hpp"

#include <llvm/ADT/PostOrderIterator.h>

#include "compiler/widen/memory_order.hpp"

namespace vcc::compiler {

using namespace llvm;

AccessPlan::AccessPlan(Function& prepared, const Variances& variances, unsigned lanes, const edf::Machine& machine,
                       bool masked) {
  const auto is_scattered = [&](const Instruction& access) {
    return variances.access(access) == Access::Scattered && (masked || !access.hasMetadata(across_rows_mark));
  };
  for (const Neighbours& neighbours : find_neighbours(prepared, variances.flow().loops(), is_scattered)) {
    const bool is_masked = masked || variances.flow().is_masked(neighbours.front().access->getParent());
    for (AccessGroup& chosen : choose_methods(neighbours, variances, lanes, machine, is_masked)) {
      AccessGroup& group = groups_.emplace_back(std::move(chosen));
      for (const Neighbour& member : group.members) group_of_[member.access] = &group;
      note_reads(group, variances);
    }
  }
  const auto group_of = [&](const Value* access) { return group_of_.lookup(access); };
  for (AccessGroup& group : groups_) choose_memory_order(group, group_of, variances);
  if (!groups_.empty()) find_unused(prepared);
}

void AccessPlan::note_reads(const AccessGroup& group, const Variances& variances) {
  if (group.address) read_directly_.insert_range(std::array{group.address->base, group.address->index});
  if (group.method != Method::Repeat && group.method != Method::Append) return;
  SmallVector<const Value*> pending{getLoadStorePointerOperand(group.leader)};
  while (!pending.empty()) {
    const Value* value = pending.pop_back_val();
    if (variances.of(value).varying && is_pure(*cast<Instruction>(value))) {
      append_range(pending, cast<Instruction>(value)->operand_values());
    } else {
      read_directly_.insert(value);
    }
  }
}

void AccessPlan::find_unused(Function& prepared) {
  const auto is_needed = [&](const Use& use) {
    const AccessGroup* group = group_of(use.getUser());
    if (group == nullptr || use.getOperandNo() != (group->loads() ? 0 : 1)) return !unused_.contains(use.getUser());
    return use.getUser() == group->leader && !group->address && group->method != Method::Repeat &&
           group->method != Method::Append;
  };
  for (BasicBlock* block : post_order(&prepared))
    for (const Instruction& instruction : reverse(*block))
      if (is_pure(instruction) && !read_directly_.contains(&instruction) && none_of(instruction.uses(), is_needed))
        unused_.insert(&instruction);
}

}  // namespace vcc::compiler
