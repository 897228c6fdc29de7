// Makes the parallel loops inside a region a further index of it, where that shows it to be a product. Each inner
// iteration must touch only its own cells, so that the plain loops around those can move inside.
//
//   parallel i { parallel j: c(i, j) *= b;  for k: parallel j: c(i, j) += ... }    ->    parallel i, j { ...; for k:
//   ... } parallel i { parallel j < i + 1: ... }                                         ->    parallel i, j { if (j <
//   i + 1) ... } parallel i { parallel d < n - i: ... i + d ... }                               ->    parallel i, j {
//   if (j >= i) ... }
#pragma once

#include <string>
#include <vector>

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// Returns the locations of the loops that are gone.
std::vector<std::string> expose_products(llvm::Function& entry, Optimizer& optimizer);

}  // namespace vcc::compiler
