// Finds stencils: bodies in which the next row loads cells that this row loads too. Rows that run together then load
// each of those once.
#pragma once

#include "passes/optimizer.hpp"

namespace vcc::lanes {

// Of the loads of two neighbouring indices along `axis`, the share that repeats another.
double share_of_repeated_loads(llvm::Function& body, unsigned axis, passes::Optimizer& optimizer);

// A copy of `body` with all its loops unrolled. Null if one has no constant count, or the copy would have more than
// about `most_instructions` that do not merely make addresses.
llvm::Function* without_loops(llvm::Function& body, unsigned most_instructions, passes::Optimizer& optimizer);

}  // namespace vcc::lanes
