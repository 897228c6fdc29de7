// Writes out the division of complex numbers, which Clang leaves to a library call. The call stays for the rare
// operands whose squares could overflow or vanish, and for infinities and NaN.
//
//   (a + bi) / (c + di)    ->    ((ac + bd) + (bc - ad)i) / (cc + dd)
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

void expand_quotients(llvm::Function& function);

}  // namespace vcc::compiler
