// Puts all the channels of a pixel, or the fields of a record, into one iteration, where their accesses are neighbours.
//
//   for (c = 0; c < 3; ++c) out(x, c) = f(in(x, c))    ->    out(x, 0) = f(in(x, 0)); ...; out(x, 2) = f(in(x, 2))
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// It unrolls each short loop of a region that walks the cells between one iteration's and the next's. A top-level
// parallel loop whose last index has only a few values first gets a plain loop for that index.
void merge_channels(llvm::Function& entry, Optimizer& optimizer);

}  // namespace vcc::compiler
