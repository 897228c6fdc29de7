// Rewrites what LLVM 22's Hexagon code generator gets wrong, or takes too long over. It has to come after the last
// instcombine, which would undo it.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::compiler::hexagon {

void avoid_generator_faults(llvm::Function& function);

}  // namespace vcc::compiler::hexagon
