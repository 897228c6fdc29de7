// For `vcc build --check`: an integer division by zero, or one that overflows, fails the launch and names its line.
// The processor would end the process.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace vcc::compiler {

// Before flattening, which would fold a division by a known zero into any value at all.
void mark_divisions(llvm::Module& module);

// Once locations are the user's.
void check_divisions(llvm::Function& entry);

}  // namespace vcc::compiler
