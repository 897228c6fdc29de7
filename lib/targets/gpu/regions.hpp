// Turns each top-level region into GPU kernels, and its call into a launch through the driver.
//
//   call @vcc.region(@body, @merge, %total, n, x)    ->    row = {n, identity, x}; host->launch(3, row, &partials)
//                                                          for p in partials: merge(%total, p)
#pragma once

#include "edf/artifact.hpp"
#include "edf/gpu_image.hpp"
#include "passes/optimizer.hpp"
#include "targets/gpu/hardware.hpp"

namespace vcc::targets::gpu {

// Adds the regions to `image`, and a note for each to `notes`. Without `is_fast` it writes fewer and plainer kernels.
void lower_regions(llvm::Function& entry, const Hardware& hardware, bool is_fast, passes::Optimizer& optimizer,
                   edf::GpuImage& image, std::vector<edf::LoopNote>& notes);

}  // namespace vcc::targets::gpu
