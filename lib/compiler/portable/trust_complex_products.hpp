// Clang computes a complex product by the plain formula, and asks the library again if both parts are NaN, since an
// infinity may hide behind them. Where --fast-math allows an approximation, the plain formula's result stands.
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

void trust_complex_products(llvm::Function& function);

}  // namespace vcc::compiler
