// Rewrites what LLVM 22's Hexagon code generator gets wrong, or takes too long over. It has to come after the last
// instcombine, which would undo it.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::targets::hexagon {

void avoid_generator_faults(llvm::Function& function);

}  // namespace vcc::targets::hexagon
