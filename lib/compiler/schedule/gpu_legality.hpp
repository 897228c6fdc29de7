// Which schedules a region may have on a GPU. This says nothing of which are fast.
#pragma once

#include "compiler/schedule/gpu_body.hpp"

namespace vcc::compiler {

// In bytes: what OpenCL promises a block, and what one load or store of a thread can move.
inline constexpr std::uint64_t most_shared_bytes = 32 << 10;
inline constexpr unsigned gpu_vector_bytes = 16;

unsigned most_block_threads(const GpuBody& body);
bool can_merge_in_block(const Region& region, unsigned block_threads);

// These throw Illegal.
void check_teams_possible(const GpuBody& body);
void check_tile_fits(const TiledBody& body, const Schedule& tile);

// It may change the region.
void check_gpu_schedule(const Region& region, const Schedule& schedule, const Planning& planning);

}  // namespace vcc::compiler
