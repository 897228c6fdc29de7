// Turns a top-level region into GPU kernels, and its call into a launch through the driver.
//
//   call @vcc.region(@body, @merge, %total, n, x)    ->    row = {n, identity, x}; host->launch(3, row, &partials)
//                                                          for p in partials: merge(%total, p)
#pragma once

#include "compiler/ir/optimizer.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/schedule/machine.hpp"
#include "compiler/schedule/schedule.hpp"
#include "edf/gpu_image.hpp"

namespace vcc::compiler::gpu {

// Writes a kernel for each alternative of the schedule, and adds the region to `image`.
void emit_region(const Region& region, const Schedule& schedule, const Machine& machine, Optimizer& optimizer,
                 edf::GpuImage& image);

}  // namespace vcc::compiler::gpu
