// LLVM's IndVarSimplify, except that a counter which starts from loaded data keeps its width. Such a counter differs
// from lane to lane, where 64 bits would take twice the registers and make a multiplication seven instructions.
#pragma once

#include <llvm/Transforms/Scalar/LoopPassManager.h>

namespace vcc::compiler {

struct SimplifyCounters : llvm::PassInfoMixin<SimplifyCounters> {
  static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& manager,
                                     llvm::LoopStandardAnalysisResults& analyses, llvm::LPMUpdater& updater);
};

}  // namespace vcc::compiler
