// Which schedules a region may have on a GPU. This says nothing of which are fast.
#pragma once

#include "compiler/schedule/gpu_body.hpp"

namespace vcc::compiler {

// What OpenCL promises a block.
inline constexpr std::uint64_t most_shared_bytes = 32 << 10;

// Whether it is a reduction whose partial results a block can merge.
bool can_merge_on_device(const Region& region);

// These throw Illegal.
void check_teams_possible(const GpuBody& body);
void check_split_possible(const GpuBody& body);
void check_transpose_possible(const GpuBody& body);
void check_tile_fits(const TiledBody& body, const Schedule& tile);

// It may change the region.
void check_gpu_schedule(const Region& region, const Schedule& schedule, const Planning& planning);

}  // namespace vcc::compiler
