// Steers round faults of LLVM 22's code generators for x86-64 and AArch64. docs/llvm-faults.md lists them.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::targets::native {

// After every other pass.
void avoid_generator_faults(llvm::Function& function);

}  // namespace vcc::targets::native
