// Gathers a kernel's constants into one block, which the driver puts in device memory. So a table may be of any size,
// and the control code and the regions agree on each address.
//
//   @table    ->    @vcc.given_address(Constants) + 4096
#pragma once

#include "edf/gpu_image.hpp"

namespace llvm {
class Module;
}

namespace vcc::compiler::gpu {

// Adds to the image's constants those that it lacks.
void pool_constants(llvm::Module& module, edf::GpuImage& image);

}  // namespace vcc::compiler::gpu
