// InstCombine, kept from two miscompiles of LLVM 22. Each pattern is hidden while it runs, and restored afterwards.
//
// It folds a select into the masked load that is its only use, and puts the new load where the select stood, past any
// store between the two (llvm-project 215453):
//
//   v = masked.load(p, m); masked.store(w, p, m); select(m, v, x)    ->    masked.store(w, p, m); masked.load(p, m, x)
//
// It takes `x < 0 ? 0.0 : double(x)` for a maximum, and loses the sign of a zero (llvm-project 157254).
#pragma once

#include <llvm/IR/PassManager.h>

namespace vcc::compiler {

struct GuardedCombine : llvm::PassInfoMixin<GuardedCombine> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

}  // namespace vcc::compiler
