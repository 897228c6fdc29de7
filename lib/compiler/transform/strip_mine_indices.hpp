// Makes a region's body linear in its indices where its addresses divide them by constants, as a tiled layout's do.
// The body gains a parameter for each index, which says where the strip (strip.hpp) began, and a box walks its
// indices strip by strip:
//
//   for i, j: x[i / 32 * s + j / 32 * t + i % 32 * 32 + j % 32]
//     ->    for i0, j0 by 32: for i < i0 + 32, j < j0 + 32: tile(i0, j0)[(i - i0) * 32 + j - j0]
#pragma once

#include "compiler/ir/box.hpp"
#include "compiler/ir/optimizer.hpp"
#include "compiler/transform/strip_mine_loops.hpp"

namespace vcc::compiler {

struct StripMinedBody {
  llvm::Function* function = nullptr;
  llvm::Function* whole = nullptr;  // with the region's own parameters, for any indices

  PerAxis<std::int64_t> lengths{};  // of a whole strip, or 0 for an index that is not split
  PerAxis<llvm::Value*> lasts{};    // the last position in a strip, in terms of the body's parameters
  StripLengths loops = {};

  bool has_strips() const { return lengths != PerAxis<std::int64_t>{}; }
};

// For lanes along `axis`: splits the plain loops of a copy of `body`, which has no regions inside, and its indices
// if `axis` is among those divided. Where there is nothing to split, the result has `body` itself.
StripMinedBody strip_mine_indices(llvm::Function& body, unsigned axis, Optimizer& optimizer);

// Runs what `emit` writes for each strip of `box`. Meanwhile `box` is that part, with captures for `body.function`.
void for_each_strip(Builder& builder, const StripMinedBody& body, BoxOperands& box, llvm::function_ref<void()> emit);

}  // namespace vcc::compiler
