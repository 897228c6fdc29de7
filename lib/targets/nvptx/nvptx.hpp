// From GPU kernels to PTX, which NVIDIA's driver compiles for the card at hand.
#pragma once

#include <memory>
#include <string>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace vcc::targets::nvptx {

std::unique_ptr<llvm::TargetMachine> machine();

std::string emit(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace vcc::targets::nvptx
