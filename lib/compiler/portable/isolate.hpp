// Leaves a checked kernel alone in its module, free of everything that tied it to the host's program or processor:
// other functions, symbol names, CPU features, and the virtual tables whose addresses are all that still matters.
#pragma once

namespace llvm {
class Module;
}

namespace vcc::compiler {

void isolate(llvm::Module& module);

}  // namespace vcc::compiler
