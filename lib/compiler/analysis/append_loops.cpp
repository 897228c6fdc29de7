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

// Null unless the phi is a Sum. One that only its own addition reads is a reduction, which LLVM takes.
Instruction* term_of(PHINode& sum, const Loop& loop, const DominatorTree& dominators) {
  Value* next = sum.getIncomingValueForBlock(loop.getLoopLatch());
  Instruction* term = nullptr;
  if (!sum.getType()->isIntegerTy() || sum.getType()->getIntegerBitWidth() < 32 ||
      !match(next, m_c_Add(m_Specific(&sum), m_Instruction(term))) || !loop.contains(term) || isa<PHINode>(term))
    return nullptr;
  const auto is_inside = [&](const User* user) { return loop.contains(cast<Instruction>(user)); };
  return count_if(sum.users(), is_inside) + count_if(next->users(), is_inside) > 2 &&
                 all_of(sum.uses(), [&](const Use& use) { return dominators.dominates(term, use); })
             ? term
             : nullptr;
}

// Whether each trip has a cell of its own there.
bool is_own_cell(const SCEV* address, const Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  const auto* steps = dyn_cast<SCEVAddRecExpr>(address);
  const auto* step = steps != nullptr && steps->getLoop() == &loop
                         ? dyn_cast<SCEVConstant>(steps->getStepRecurrence(evolution))
                         : nullptr;
  return step != nullptr && step->getAPInt().abs().uge(access_size(access));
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

bool only_appends(const AppendLoop& found, ScalarEvolution& evolution) {
  SmallVector<Instruction*> accesses;
  for (BasicBlock* block : found.loop->blocks()) {
    for (Instruction& instruction : *block) {
      if (lane_builtin(instruction) != LaneBuiltin::None) return false;
      if (!instruction.mayReadFromMemory() && !instruction.mayHaveSideEffects()) continue;
      if (!isa<LoadInst, StoreInst>(instruction) || instruction.isAtomic() || instruction.isVolatile()) return false;
      accesses.push_back(&instruction);
    }
  }
  const auto address_of = [&](Instruction* access) { return evolution.getSCEV(getLoadStorePointerOperand(access)); };
  return all_of(make_filter_range(accesses, IsaPred<StoreInst>), [&](Instruction* store) {
    const auto is_own = [&](Instruction* access) {
      return address_of(access) == address_of(store) && is_own_cell(address_of(store), *access, *found.loop, evolution);
    };
    return (is_append(*store, found) || is_own(store)) && all_of(accesses, [&](Instruction* other) {
             return other == store || are_apart(*store, *other) || (is_own(store) && is_own(other));
           });
  });
}

std::optional<AppendLoop> as_append_loop(Loop& loop, Analyses& analyses) {
  ScalarEvolution& evolution = analyses.evolution;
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
    } else if (Instruction* term = term_of(phi, loop, analyses.dominators)) {
      found.sums.push_back({&phi, term});
    } else {
      return std::nullopt;
    }
  }
  const SCEV* last_trip = evolution.getBackedgeTakenCount(&loop);
  if ((found.lengths.empty() && found.sums.empty()) || isa<SCEVCouldNotCompute>(last_trip) ||
      last_trip->getType()->getIntegerBitWidth() > 64 || !only_appends(found, evolution))
    return std::nullopt;
  return found;
}

}  // namespace

std::vector<AppendLoop> find_append_loops(Analyses& analyses) {
  std::vector<AppendLoop> all;
  for (Loop* loop : analyses.loops.getLoopsInPreorder())
    if (const std::optional<AppendLoop> found = as_append_loop(*loop, analyses)) all.push_back(*found);
  return all;
}

std::size_t count_append_loops(Function& entry) {
  Analyses analyses(entry);
  std::size_t count = find_append_loops(analyses).size();
  for (const Region& region : Region::in(entry)) count += count_append_loops(region.body());
  return count;
}

}  // namespace vcc::compiler
