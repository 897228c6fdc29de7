// Runs several iterations of a region together where each is one reduction with straight code around it, as a row of a
// matrix-vector product is. What the rows share is loaded once, and memory is read in several streams at a time.
//
//   y[i] = reduce(k, f(i, k))    ->    (y[i], y[i + gap], ...) = reduce(k, (f(i, k), f(i + gap, k), ...))
//
// With a gap, each stream runs on into its own next row, and the processor's prefetcher follows it. Neighbouring rows
// of 3 KiB were read at 19 GB/s on Zen 3, and rows far apart at 26.
#pragma once

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

// A function like the region's body that does `rows` values of the last index, with the gap between them as a further
// parameter. Null if the body has another form. The reduction inside it is a new region.
llvm::Function* jam_reductions(const Region& region, unsigned rows);

}  // namespace vcc::compiler
