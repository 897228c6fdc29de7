// Runs several iterations of a region together where each is one reduction with straight code around it, as a row of a
// matrix-vector product is. What the rows share is loaded once, and memory is read in several streams at a time.
//
//   y[i] = reduce(k, f(i, k))    ->    (y[i], y[i + 1], ...) = reduce(k, (f(i, k), f(i + 1, k), ...))
#pragma once

#include "passes/region.hpp"

namespace vcc::passes {

// A function like the region's body that does `rows` consecutive values of the last index, or null if the body has
// another form. The reduction inside it is a new region.
llvm::Function* jam_reductions(const Region& region, unsigned rows);

}  // namespace vcc::passes
