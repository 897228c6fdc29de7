// Which of a region's kernels a launch uses, and on what grid.
// The choice does not depend on how many processors the GPU has, so neither does the order of a reduction.
#pragma once

#include "drivers/gpu/command_queue.hpp"
#include "edf/gpu_image.hpp"

namespace vcc::gpu {

struct Geometry {
  std::size_t kernel = 0;
  Grid grid;
  std::uint64_t partials = 0;     // that a reduction gives
  std::uint64_t frame_bytes = 0;  // for all its threads
};

// Each kernel's `most_threads` must be within the device's.
Geometry choose_geometry(const edf::GpuRegion& region, std::span<const std::uint64_t> words, edf::GpuBias bias,
                         bool has_warps);

// For the kernel that merges so many partial results.
Grid merging_grid(std::uint64_t partials, std::uint32_t most_threads);

}  // namespace vcc::gpu
