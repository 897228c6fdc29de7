// The lane vectorizer: makes a function that runs a whole grid of iterations of a scalar one, control flow included.
//
//   if (x[i] > 0) y[i] = f(x[i]);    ->    m = x[i:i+16] > 0;  if (any(m)) masked_store(y + i, f(x[i:i+16]), m);
//
// Blocks are laid out in one line. Each has a scalar condition, which says whether it runs, and a mask, which says for
// which lanes. A branch on a uniform value changes only the first, so LLVM turns it back into the branch it was; any
// other changes the second. A loop runs until its last lane leaves.
#pragma once

#include "compiler/analysis/variance.hpp"
#include "compiler/widen/options.hpp"

namespace vcc::compiler {

// `scalar` must have been through prepare_for_lanes. The wide function takes the arguments of the first iteration.
llvm::Function* widen(llvm::Function& scalar, const Grid& grid, const WidenOptions& options);

}  // namespace vcc::compiler
