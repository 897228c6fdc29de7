// From finished IR to the shared object that an image holds.
#pragma once

#include <string>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace vcc::targets::native {

// Throws if the code would need a function that the runtime does not lend.
std::string emit_shared_object(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace vcc::targets::native
