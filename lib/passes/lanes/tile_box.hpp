// Register tiles: several rows run together, so that a vector which they all load serves each of them. The box walks
// down one strip of columns at a time, which keeps that strip's operands in the cache for all the rows.
#pragma once

#include "passes/box.hpp"
#include "passes/lanes/packing.hpp"

namespace vcc::lanes {

// ptr (i64 bytes): memory of this thread's, aligned to 64 bytes, until its next call. The target provides it.
inline constexpr llvm::StringLiteral scratch_name = "vcc.scratch";

// `by_rows` takes what does not fill a tile.
passes::Box tile_box(const passes::Region& region, const LaneBody& body, unsigned parts, unsigned rows,
                     const std::optional<Packing>& packing, const passes::Box& by_rows);

}  // namespace vcc::lanes
