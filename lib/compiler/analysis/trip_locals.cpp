#include "compiler/analysis/trip_locals.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

bool is_marker(const Value* value, const AllocaInst& local, Intrinsic::ID kind) {
  const auto* marker = dyn_cast<LifetimeIntrinsic>(value);
  return marker != nullptr && marker->getIntrinsicID() == kind && marker->getArgOperand(0) == &local;
}

// Rotating a loop may move the start of a life into the trip before.
bool is_dead_at_latch(const AllocaInst& local, const Loop& loop) {
  SmallSetVector<const BasicBlock*, 16> blocks;
  blocks.insert(loop.getLoopLatch());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const auto backwards = reverse(*blocks[i]);
    const auto last = find_if(backwards, [&](const Instruction& each) {
      return isa<LifetimeIntrinsic>(each) && each.getOperand(0) == &local;
    });
    if (last != backwards.end() && is_marker(&*last, local, Intrinsic::lifetime_start)) return false;
    if (last == backwards.end() && blocks[i] != loop.getHeader()) blocks.insert_range(predecessors(blocks[i]));
  }
  return true;
}

bool is_used_only_while_born(const AllocaInst& local, const Loop& loop, const DominatorTree& dominators) {
  SmallVector<const Instruction*> births;
  for (const User* user : local.users())
    if (is_marker(user, local, Intrinsic::lifetime_start) && loop.contains(cast<Instruction>(user)))
      births.push_back(cast<Instruction>(user));
  SmallSetVector<const Value*, 16> addresses;
  addresses.insert(&local);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    for (const User* user : addresses[i]->users()) {
      const auto* use = cast<Instruction>(user);
      if (is_pure(*use)) {
        addresses.insert(use);
      } else if (loop.contains(use)) {
        if (!isa<LifetimeIntrinsic>(use) &&
            none_of(births, [&](const Instruction* birth) { return dominators.dominates(birth, use); }))
          return false;
      } else if (dominators.dominates(use, loop.getHeader()) &&
                 (isa<PHINode>(use) || (isa<StoreInst>(use) && use->getOperand(0) == addresses[i]))) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

SmallVector<AllocaInst*> locals_of_a_trip(const Loop& loop, const DominatorTree& dominators) {
  SmallSetVector<AllocaInst*, 8> born;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block)
      if (auto* local = isa<LifetimeIntrinsic>(instruction) ? dyn_cast<AllocaInst>(instruction.getOperand(0)) : nullptr)
        born.insert(local);
  born.remove_if([&](const AllocaInst* local) {
    return !is_dead_at_latch(*local, loop) || !is_used_only_while_born(*local, loop, dominators);
  });
  return SmallVector<AllocaInst*>(born.getArrayRef());
}

}  // namespace vcc::compiler
