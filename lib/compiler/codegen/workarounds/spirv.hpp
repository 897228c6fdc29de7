// Avoids faults of LLVM 22's SPIR-V back end, and of the devices' compilers after it. docs/llvm-faults.md lists them.
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler::spirv {

// After its integers are legal.
void avoid_generator_faults(llvm::Function& kernel);

}  // namespace vcc::compiler::spirv
