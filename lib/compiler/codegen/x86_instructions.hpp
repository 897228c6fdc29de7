// Asks for three of AVX-512's instructions that LLVM would not pick by itself.
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

// The math library's x * 2^n becomes vscalef, and an estimate of an inverse root vrsqrt14.
void lower_math_instructions(llvm::Function& function);

// InstCombine writes a masked increment as `count + zext(mask)`, which is two instructions where one would do.
void mask_increments(llvm::Function& function);

}  // namespace vcc::compiler
