// From GPU kernels to PTX, which NVIDIA's driver compiles for the card at hand.
#pragma once

#include "compiler/codegen/target.hpp"

namespace vcc::compiler::nvptx {

// Every GPU's kernels are written and optimised for this one.
std::unique_ptr<llvm::TargetMachine> generator();

// PTX's atomics fault on a thread's own memory, and flush subnormal floats. This branches round both.
void mend_atomics(llvm::Function& kernel);

std::unique_ptr<Target> target(const Machine& machine);

}  // namespace vcc::compiler::nvptx
