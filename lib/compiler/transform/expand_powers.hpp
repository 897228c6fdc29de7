// Writes out whole powers, which LLVM would leave to a library call for each lane. The products and their order are
// those of the host's __powidf2.
//
//   powi(x, n)    ->    for (e = |n|, p = 1; e != 0; e /= 2, x *= x) if (e & 1) p *= x;  n < 0 ? 1 / p : p
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

void expand_powers(llvm::Function& function);

}  // namespace vcc::compiler
