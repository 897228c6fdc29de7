#include "compiler/analysis/append_loops.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/lane_builtins.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

// The one block that raises the phi by 1, and in which alone it is read; or null.
BasicBlock* raising_block(PHINode& length, const Loop& loop) {
  const auto* next = dyn_cast<PHINode>(length.getIncomingValueForBlock(loop.getLoopLatch()));
  if (next == nullptr || next->getParent() != loop.getLoopLatch() || !length.getType()->isIntegerTy() ||
      length.getType()->getIntegerBitWidth() < 32)
    return nullptr;
  const auto is_changed = [&](const Value* value) { return value != &length; };
  const Use* raised = find_if(next->incoming_values(), is_changed);
  if (count_if(next->incoming_values(), is_changed) != 1 || !match(raised->get(), m_Add(m_Specific(&length), m_One())))
    return nullptr;
  BasicBlock* block = next->getIncomingBlock(*raised);
  const auto is_read_only_in = [&](const Value* value, const BasicBlock* allowed) {
    return all_of(value->users(), [&](const User* user) {
      return user == next || user == &length || !loop.contains(cast<Instruction>(user)) ||
             (cast<Instruction>(user)->getParent() == allowed && !isa<PHINode>(user));
    });
  };
  return block->getSingleSuccessor() != nullptr && is_read_only_in(&length, block) &&
                 is_read_only_in(raised->get(), block) && is_read_only_in(next, nullptr)
             ? block
             : nullptr;
}

// Whether the store goes to the cell that a length numbers.
bool is_append(const Instruction& store, const AppendLoop& found) {
  const auto* cell = dyn_cast<GetElementPtrInst>(store.getOperand(1));
  if (cell == nullptr ||
      !all_of(drop_end(cell->operands()), [&](const Value* operand) { return found.loop->isLoopInvariant(operand); }) ||
      cell->getDataLayout().getTypeAllocSize(cell->getResultElementType()) < access_size(store))
    return false;
  return any_of(found.lengths, [&](const AppendLoop::Length& length) {
    return store.getParent() == length.block &&
           match(cell->getOperand(cell->getNumOperands() - 1), m_ZExtOrSExtOrSelf(m_Specific(length.phi)));
  });
}

bool only_appends(const AppendLoop& found) {
  SmallVector<const Instruction*> accesses;
  for (const BasicBlock* block : found.loop->blocks()) {
    for (const Instruction& instruction : *block) {
      if (lane_builtin(instruction) != LaneBuiltin::None) return false;
      if (!instruction.mayReadFromMemory() && !instruction.mayHaveSideEffects()) continue;
      if (!isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic() || instruction.isVolatile()) return false;
      accesses.push_back(&instruction);
    }
  }
  return all_of(accesses, [&](const Instruction* store) {
    return !isa<StoreInst>(store) || (is_append(*store, found) && all_of(accesses, [&](const Instruction* other) {
                                        return other == store || are_apart(*store, *other);
                                      }));
  });
}

std::optional<AppendLoop> as_append_loop(Loop& loop, ScalarEvolution& evolution) {
  if (!loop.isInnermost() || loop.getLoopPredecessor() == nullptr || loop.getLoopLatch() == nullptr ||
      loop.getExitingBlock() != loop.getLoopLatch() || getBooleanLoopAttribute(&loop, "llvm.loop.isvectorized"))
    return std::nullopt;
  AppendLoop found{&loop};
  for (PHINode& phi : loop.getHeader()->phis()) {
    if (!phi.getType()->isIntOrPtrTy()) return std::nullopt;
    const auto* steps = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi));
    const auto* step = steps != nullptr && steps->getLoop() == &loop
                           ? dyn_cast<SCEVConstant>(steps->getStepRecurrence(evolution))
                           : nullptr;
    if (step != nullptr && step->getAPInt().isSignedIntN(32)) {
      found.counters.push_back({&phi, step->getAPInt().getSExtValue()});
    } else if (BasicBlock* block = raising_block(phi, loop)) {
      found.lengths.push_back({&phi, block});
    } else {
      return std::nullopt;
    }
  }
  const SCEV* last_trip = evolution.getBackedgeTakenCount(&loop);
  if (found.lengths.empty() || isa<SCEVCouldNotCompute>(last_trip) || last_trip->getType()->getIntegerBitWidth() > 64 ||
      !only_appends(found))
    return std::nullopt;
  return found;
}

}  // namespace

std::vector<AppendLoop> find_append_loops(Analyses& analyses) {
  std::vector<AppendLoop> all;
  for (Loop* loop : analyses.loops.getLoopsInPreorder())
    if (const std::optional<AppendLoop> found = as_append_loop(*loop, analyses.evolution)) all.push_back(*found);
  return all;
}

std::size_t count_append_loops(Function& entry) {
  Analyses analyses(entry);
  std::size_t count = find_append_loops(analyses).size();
  for (const Region& region : Region::in(entry)) count += count_append_loops(region.body());
  return count;
}

}  // namespace vcc::compiler
