// A loop that tests x * x + y * y at the end of a trip and needs those squares again at the start of the next computes
// them twice, and LLVM does not look across the back edge. This carries one over:
//
//   loop: t = x * x - y * y; ...; test(x' * x' + y' * y')    ->    loop: t = x * x - yy; ...; yy' = y' * y'
//
// Only one of the two, since the other fuses with its addition for free.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::compiler {

void reuse_products(llvm::Function& function);

}  // namespace vcc::compiler
