// Decides where a function rounds, so that copies of it give the same bits. A row's prologue, steady state and
// epilogue are such copies, and which of them computes a cell depends on the tensor's address. LLVM would fuse, and
// under --fast-math reorder, each copy in its own way.
//
//   fadd contract (fmul contract a, b), c    ->    llvm.fma(a, b, c)
//   fdiv arcp x, invariant                   ->    fmul x, (fdiv 1, invariant)
//
// Afterwards no flag is left that lets LLVM change a result.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::compiler {

// Without `has_fma`, nothing is fused here and the leave to fuse stays.
void settle_rounding(llvm::Function& function, bool has_fma);

}  // namespace vcc::compiler
