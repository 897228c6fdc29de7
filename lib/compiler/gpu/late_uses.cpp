#include "compiler/gpu/late_uses.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/schedule/gpu_legality.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;
using namespace PatternMatch;

namespace {

// The host goes on as if the condition held, so that must promise nothing of the integers that it does have. This
// accepts comparisons of floats, and of the one integer that `follows` with a constant.
bool tells_only_of(const Value* condition, function_ref<bool(const Value*)> follows) {
  const Value *left = nullptr, *right = nullptr;
  if (match(condition, m_LogicalOp(m_Value(left), m_Value(right))))
    return tells_only_of(left, follows) && tells_only_of(right, follows);
  if (match(condition, m_Not(m_Value(left)))) return tells_only_of(left, follows);
  return isa<FCmpInst>(condition) || match(condition, m_Intrinsic<Intrinsic::is_fpclass>()) ||
         all_of(inputs_of(condition), [&](const Value* input) { return isa<Constant>(input) || follows(input); });
}

// To size a team, or to merge a reduction.
bool host_needs_capture(const Region& region, unsigned capture) {
  return team_sizing_capture(region) == capture ||
         (region.is_reduction() && !can_merge_on_device(region) &&
          !region.merge().getArg(Region::first_merge_capture + capture)->use_empty());
}

bool is_arithmetic(const Instruction& instruction) {
  return is_pure(instruction) && !instruction.getType()->isPtrOrPtrVectorTy() &&
         (!isa<CallInst>(instruction) || isa<IntrinsicInst>(instruction));
}

}  // namespace

bool fits_cell(const Type* type) {
  return type->isFloatTy() || type->isDoubleTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

std::optional<std::uint64_t> offset_in(const Argument& row, const Value* address) {
  APInt offset(64, 0);
  if (address->stripAndAccumulateConstantOffsets(row.getParent()->getDataLayout(), offset, true) != &row)
    return std::nullopt;
  return offset.getZExtValue();
}

CallInst* only_failure_of(BasicBlock& block) {
  return block.size() == 2 && callee_name(block.front()) == fail_name ? cast<CallInst>(&block.front()) : nullptr;
}

// The last region inside is the longest, where some only merge the pieces of others.
std::optional<unsigned> team_sizing_capture(const Region& region) {
  const std::vector<Region> inside = Region::in(region.body());
  for (const Region& inner : reverse(inside)) {
    const Value* count = inner.count(region_axes - 1);
    const Value *left = nullptr, *right = nullptr;
    if (match(count, m_SMin(m_Value(left), m_Value(right)))) count = is_capture(left) ? left : right;
    if (is_capture(count)) return capture_number(count);
  }
  return std::nullopt;
}

const Loop* LateUses::host_loop_of(const Instruction& instruction) const {
  const auto launches = [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& each) { return callee_name(each) == region_name; });
  };
  const Loop* found = nullptr;
  for (const Loop* loop = analyses_.loops.getLoopFor(instruction.getParent());
       loop != nullptr && none_of(loop->blocks(), launches); loop = loop->getParentLoop())
    found = loop;
  return found;
}

LateUse LateUses::kind_of_store(StoreInst& store) const {
  const Argument& results = *entry_.getArg(2);
  const SmallVector<Value*> objects = objects_of(store.getPointerOperand());
  if (store.isSimple() && none_of(objects, IsaPred<AllocaInst, Argument>)) return LateUse::Stores;

  // It has to be a whole slot, and the last word on it.
  const std::optional<std::uint64_t> offset = offset_in(results, store.getPointerOperand());
  if (!offset || *offset % 8 != 0 || access_size(store) != 8 || !fits_cell(getLoadStoreType(&store)))
    return LateUse::Waits;
  for (Instruction& other : instructions(entry_)) {
    if (&other == &store || !other.mayReadOrWriteMemory() || none_of(other.operands(), [&](Value* operand) {
          return operand->getType()->isPointerTy() && is_contained(objects_of(operand), &results);
        }))
      continue;
    const Value* address = getLoadStorePointerOperand(&other);
    const std::optional<std::uint64_t> own = address != nullptr ? offset_in(results, address) : std::nullopt;
    const bool is_apart = own && (*own >= *offset + 8 || *own + access_size(other) <= *offset);
    if (!is_apart && isPotentiallyReachable(&store, &other)) return LateUse::Waits;
  }
  return LateUse::Returns;
}

LateUse LateUses::kind_of(const Use& use) const {
  auto& user = *cast<Instruction>(use.getUser());
  if (isa<AssumeInst>(user)) return LateUse::Assumes;
  if (const Loop* loop = host_loop_of(user))
    return loop->getLoopPreheader() != nullptr ? LateUse::Waits : LateUse::Steers;
  if (is_arithmetic(user)) return LateUse::Computes;
  if (isa<PHINode>(user) && fits_cell(user.getType())) return LateUse::Joins;
  if (auto* store = dyn_cast<StoreInst>(&user)) return kind_of_store(*store);
  if (isa<BranchInst>(user) &&
      count_if(successors(&user), [](BasicBlock* next) { return only_failure_of(*next) != nullptr; }) == 1)
    return LateUse::Requires;
  if (callee_name(user) != region_name || use.getOperandNo() < Region::first_capture) return LateUse::Steers;
  return host_needs_capture(Region(cast<CallInst>(&user)), use.getOperandNo() - Region::first_capture)
             ? LateUse::Steers
             : LateUse::Captures;
}

std::optional<SetVector<Instruction*>> LateUses::follow(Instruction& source) const {
  SetVector<Instruction*> late;
  late.insert(&source);
  SmallVector<const Value*> conditions;
  for (std::size_t next = 0; next < late.size(); ++next) {
    for (const Use& use : late[next]->uses()) {
      const LateUse kind = kind_of(use);
      if (kind == LateUse::Steers) return std::nullopt;
      if (kind == LateUse::Computes || kind == LateUse::Joins) late.insert(cast<Instruction>(use.getUser()));
      if (kind == LateUse::Requires) conditions.push_back(use.get());
    }
  }
  const SmallSetVector<const Value*, 32> own = inputs_of(&source);
  const auto follows = [&](const Value* value) {
    return own.contains(value) || late.contains(const_cast<Instruction*>(dyn_cast<Instruction>(value)));
  };
  if (!all_of(conditions, [&](const Value* condition) { return tells_only_of(condition, follows); }))
    return std::nullopt;
  return late;
}

Instruction& LateUses::place_to_wait(const Use& use) const {
  auto& user = *cast<Instruction>(use.getUser());
  const Loop* loop = host_loop_of(user);
  return loop != nullptr ? *loop->getLoopPreheader()->getTerminator() : user;
}

}  // namespace vcc::compiler::gpu
