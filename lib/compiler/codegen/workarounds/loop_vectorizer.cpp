#include "compiler/codegen/workarounds/loop_vectorizer.hpp"

#include <llvm/ADT/SmallSet.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/plain_loops.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr const char* vectorized_mark = "llvm.loop.isvectorized";

// It runs a conditional division of loop-invariant values under lane 0's condition alone, and then gives the result to
// every lane.
bool divides_conditionally(const Loop& loop) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return block != loop.getHeader() && any_of(*block, [](const Instruction& instruction) {
             return instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction);
           });
  });
}

// The widths from which `value` extends a number that changes with each trip.
void add_wrapping_widths(Value* value, const Loop& loop, ScalarEvolution& evolution, SmallSet<unsigned, 4>& widths) {
  if (!evolution.isSCEVable(value->getType())) return;
  const auto is_counter = [&](const SCEV* part) {
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    const auto* phi = unknown != nullptr ? dyn_cast<PHINode>(unknown->getValue()) : nullptr;
    return (phi != nullptr && phi->getParent() == loop.getHeader()) ||
           (isa<SCEVAddRecExpr>(part) && cast<SCEVAddRecExpr>(part)->getLoop() == &loop);
  };
  SCEVExprContains(evolution.getSCEV(value), [&](const SCEV* part) {
    if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(part) && SCEVExprContains(part->operands().front(), is_counter))
      widths.insert(part->operands().front()->getType()->getScalarSizeInBits());
    return false;
  });
}

// It takes a narrow counter for a linear one behind a test that it does not wrap, but lets the test of a wider counter
// stand for that of a narrower: of `unsigned i` for `i % 4` (llvm-project 215690). Where the only narrow counter is not
// the loop's own, and is under 32 bits, the test is right, but it fails and the vector loop never runs.
bool has_wrapping_counter(const Loop& loop, ScalarEvolution& evolution) {
  SmallSet<unsigned, 4> widths;
  SmallVector<BasicBlock*> exits;
  loop.getExitingBlocks(exits);
  for (const BasicBlock* block : exits)
    if (const auto* test = dyn_cast<ICmpInst>(block->getTerminator()->getOperand(0)))
      for (Value* operand : test->operands()) add_wrapping_widths(operand, loop, evolution, widths);
  if (widths.empty()) widths.insert(32);
  for (PHINode& carried : loop.getHeader()->phis())
    for (Value* next : carried.incoming_values())
      if (!evolution.isSCEVable(carried.getType()) || !isa<SCEVUnknown>(evolution.getSCEV(&carried)) ||
          SCEVExprContains(evolution.getSCEV(next), [&](const SCEV* part) {
            return isa<SCEVTruncateExpr>(part) && part->operands().front() == evolution.getSCEV(&carried);
          }))
        add_wrapping_widths(next, loop, evolution, widths);
  for (BasicBlock* block : loop.blocks())
    for (Instruction& access : *block)
      if (Value* address = getLoadStorePointerOperand(&access)) add_wrapping_widths(address, loop, evolution, widths);
  return widths.size() > 1;
}

// Of a counter that the loop's own condition steps, it takes the last step for 1 too (llvm-project 205799).
bool steps_by_condition(const Loop& loop, ScalarEvolution& evolution) {
  const auto is_choice = [&](const SCEV* part) {
    return isa<SCEVUnknown>(part) && !evolution.isLoopInvariant(part, &loop);
  };
  return any_of(loop.getHeader()->phis(), [&](PHINode& counter) {
    const auto* steps =
        evolution.isSCEVable(counter.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&counter)) : nullptr;
    return steps != nullptr && steps->getLoop() == &loop &&
           SCEVExprContains(evolution.getSCEV(counter.getIncomingValueForBlock(loop.getLoopLatch())), is_choice);
  });
}

// Where it packs the stores of neighbouring fields into one, a value that is used after the loop comes from the last
// field, whichever it was (llvm-project 195729).
bool hands_out_field(const Loop& loop) {
  std::size_t stores = 0;
  for (const BasicBlock* block : loop.blocks()) stores += count_if(*block, IsaPred<StoreInst>);
  const auto is_carried = [&](const Value* value) {
    const auto* phi = dyn_cast<PHINode>(value);
    return phi != nullptr && phi->getParent() == loop.getHeader();
  };
  return stores > 1 && any_of(findDefsUsedOutsideOfLoop(const_cast<Loop*>(&loop)), [&](const Instruction* value) {
           return !is_carried(value) && none_of(value->users(), is_carried);
         });
}

bool is_risky(const Loop& loop, ScalarEvolution& evolution) {
  return loop.getLoopLatch() == nullptr || divides_conditionally(loop) || has_wrapping_counter(loop, evolution) ||
         steps_by_condition(loop, evolution) || hands_out_field(loop);
}

bool has_plain_loop(Function& function) {
  const LoopInfo loops{DominatorTree(function)};
  return any_of(loops.getLoopsInPreorder(),
                [](const Loop* loop) { return !getBooleanLoopAttribute(loop, vectorized_mark); });
}

void withhold_risky_loops(Function& function) {
  Analyses analyses(function);
  for (Loop* loop : analyses.loops.getLoopsInPreorder())
    if (loop->isInnermost() && !getBooleanLoopAttribute(loop, vectorized_mark) && is_risky(*loop, analyses.evolution))
      addStringMetadataToLoop(loop, vectorized_mark, 1);
}

// A count that each trip of an outer loop reads, as a sparse row's, is mostly too short to repay unrolling.
void keep_ragged_loops_rolled(Function& function) {
  Analyses analyses(function);
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    const SCEV* count = analyses.evolution.getBackedgeTakenCount(loop);
    const auto is_read_outside = [&](const SCEV* part) {
      const auto* load = isa<SCEVUnknown>(part) ? dyn_cast<LoadInst>(cast<SCEVUnknown>(part)->getValue()) : nullptr;
      return load != nullptr && loop->getParentLoop()->contains(load) &&
             !loop->getParentLoop()->isLoopInvariant(load->getPointerOperand());
    };
    if (!loop->isOutermost() && !isa<SCEVCouldNotCompute>(count) && SCEVExprContains(count, is_read_outside))
      addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
  }
}

}  // namespace

void optimise_plain_loops(Function& function, Optimizer& optimizer) {
  if (!has_plain_loop(function)) return;
  optimizer.run(function, "sroa,loop-mssa(loop-rotate,licm),adce,simplifycfg,loop(loop-idiom,loop-deletion)");
  withhold_risky_loops(function);
  note_vectorized_loops(function, [&] { optimizer.run(function, "loop-vectorize"); });
  keep_ragged_loops_rolled(function);
  optimizer.run(function, "infer-alignment,combine,loop-unroll<O2;runtime>,loop-mssa(licm)");
}

}  // namespace vcc::compiler
