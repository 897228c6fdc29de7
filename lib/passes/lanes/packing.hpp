// Loads that all the rows of a tile share are copied, once for a strip of columns, into a buffer in the order that the
// tile reads them. Whatever their stride was, the tile then walks through memory that stays in the cache.
//
//   for k: sum += a[i][k] * b[k][j]    ->    pack:  for k: buffer[k][lane] = b[k][j]
//                                            tile:  for k: sum += a[i][k] * buffer[k][lane]
//
// All three functions are copies of the body, cut down; the buffer comes in as the `partial` parameter.
#pragma once

#include <optional>

#include "passes/lanes/lane_body.hpp"

namespace vcc::lanes {

struct Packing {
  llvm::Function* count;  // scalar; stores the loop's trips through `partial`, if it has any
  llvm::Function* pack;   // this and the next are prepared for lanes
  llvm::Function* tile;
  std::uint64_t part_bytes;  // for one part, in one trip
};

// Gives nothing if the loads cannot be moved ahead of the rest of the body.
std::optional<Packing> pack_shared_loads(const LaneBody& body, unsigned parts, passes::Optimizer& optimizer);

}  // namespace vcc::lanes
