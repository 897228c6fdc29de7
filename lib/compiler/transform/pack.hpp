// The operands of a contraction's columns, which all the rows of a tile share, are copied, once for a panel of columns,
// into a buffer in the order that the tile reads them. Whatever their stride was, the tile then walks through memory
// that stays in the cache.
//
//   for k: sum += a[i][k] * b[k][j]    ->    pack:  for k: buffer[k][lane] = b[k][j]
//                                            tile:  for k: sum += a[i][k] * buffer[k][lane]
//
// All three functions are copies of the body, cut down; the buffer comes in as the `partial` parameter.
#pragma once

#include <optional>

#include "compiler/analysis/variance.hpp"
#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

struct Packing {
  llvm::Function* count;  // scalar; stores the loop's trips through `partial`, if it has any
  llvm::Function* pack;
  llvm::Function* tile;
  std::uint64_t part_bytes;  // for one part, in one trip
};

// `body` is prepared for lanes, and `tile` is the grid that will run it. Gives nothing if it has no such loads, or if
// they cannot be moved ahead of the rest of the body.
std::optional<Packing> pack_shared_loads(llvm::Function& body, const Grid& tile, Optimizer& optimizer);

}  // namespace vcc::compiler
