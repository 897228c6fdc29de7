#include "compiler/ir/counters.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

bool starts_from_data(const Loop& loop, ScalarEvolution& evolution) {
  const auto is_data = [](const Value* input) { return isa<LoadInst>(input) && !argument_slot(*input); };
  return loop.getLoopPreheader() != nullptr && any_of(loop.getHeader()->phis(), [&](PHINode& counter) {
           return counter.getType()->isIntegerTy(32) && isa<SCEVAddRecExpr>(evolution.getSCEV(&counter)) &&
                  any_of(inputs_of(counter.getIncomingValueForBlock(loop.getLoopPreheader())), is_data);
         });
}

}  // namespace

PreservedAnalyses SimplifyCounters::run(Loop& loop, LoopAnalysisManager& manager, LoopStandardAnalysisResults& analyses,
                                        LPMUpdater& updater) {
  return IndVarSimplifyPass(!starts_from_data(loop, analyses.SE)).run(loop, manager, analyses, updater);
}

}  // namespace vcc::compiler
