// The forms in which a top-level region runs on a GPU. Each function writes one kernel, and describes it for the
// driver, whose drivers/gpu/geometry.cpp gives it the grids that it expects.
#pragma once

#include "compiler/gpu/frame.hpp"
#include "compiler/schedule/gpu_body.hpp"
#include "edf/gpu_image.hpp"

namespace vcc::compiler::gpu {

struct KernelRequest {
  const GpuBody& body;
  const WordRow& row;
  const Schedule& schedule;  // a legal one
  const Machine& machine;
  Optimizer& optimizer;
  std::string prefix;  // of the kernel's name
};

// A thread for each iteration, with the last index across neighbouring threads.
edf::GpuKernel emit_on_threads(const KernelRequest& request);

// A team for each iteration, which shares out the regions inside it.
edf::GpuKernel emit_on_teams(const KernelRequest& request);

// A register tile of iterations for each thread, with what they reuse staged in shared memory.
edf::GpuKernel emit_on_tiles(const KernelRequest& request);

// A square of iterations for each block, with the cells that lie along its columns staged in shared memory.
edf::GpuKernel emit_on_transposes(const KernelRequest& request);

// One block that merges a reduction's partial results. Returns its name.
std::string emit_merge(const KernelRequest& request);

}  // namespace vcc::compiler::gpu
