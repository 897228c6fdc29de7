// Makes a region's body linear in its indices where its addresses divide them by constants, as a tiled layout's do.
// The body gains a parameter for each index, which says where the stretch (stretch.hpp) began, and a box walks its
// indices stretch by stretch:
//
//   for i, j: x[i / 32 * s + j / 32 * t + i % 32 * 32 + j % 32]
//     ->    for i0, j0 by 32: for i < i0 + 32, j < j0 + 32: tile(i0, j0)[(i - i0) * 32 + j - j0]
#pragma once

#include "passes/box.hpp"
#include "passes/optimizer.hpp"
#include "passes/split_loops.hpp"

namespace vcc::lanes {

struct SplitBody {
  llvm::Function* function = nullptr;
  llvm::Function* whole = nullptr;  // with the region's own parameters, for any indices

  passes::PerAxis<std::int64_t> lengths{};  // of a whole stretch, or 0 for an index that is not split
  passes::PerAxis<llvm::Value*> lasts{};    // the last position in a stretch, in terms of the body's parameters
  passes::SplitLoops loops = {};

  bool has_stretches() const { return lengths != passes::PerAxis<std::int64_t>{}; }
};

// For lanes along `axis`: splits the plain loops of a copy of `body`, which has no regions inside, and its indices
// if `axis` is among those divided. Where there is nothing to split, the result has `body` itself.
SplitBody split_body(llvm::Function& body, unsigned axis, passes::Optimizer& optimizer);

// Runs what `emit` writes for each stretch of `box`. Meanwhile `box` is that part, with captures for `body.function`.
void for_each_stretch(passes::Builder& builder, const SplitBody& body, passes::BoxOperands& box,
                      llvm::function_ref<void()> emit);

}  // namespace vcc::lanes
