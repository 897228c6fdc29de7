// Turns the top-level regions into GPU kernels, and their calls into launches through the driver.
//
//   call @vcc.region(@body, @merge, %total, n, x)    ->    row = {n, identity, x}; host->reduce(3, row, %total, &cell)
#pragma once

#include "compiler/schedule/gpu_candidates.hpp"
#include "edf/gpu_image.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler::gpu {

// Writes a kernel for each alternative of each schedule, and adds the regions to `image`. Returns the argument slots
// that may be late.
std::vector<std::size_t> emit_regions(llvm::Function& entry, llvm::ArrayRef<Schedule> schedules,
                                      const Planning& planning, const edf::Signature& signature, edf::GpuImage& image);

}  // namespace vcc::compiler::gpu
