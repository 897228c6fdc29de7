// Steers round faults of LLVM 22's code generator for x86-64. docs/llvm-faults.md lists them.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::compiler {

// After every other pass.
void avoid_x86_faults(llvm::Function& function);

}  // namespace vcc::compiler
