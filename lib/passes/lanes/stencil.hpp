// Finds stencils: bodies in which the next row loads cells that this row loads too. Rows that run together then load
// each of those once.
#pragma once

#include "passes/optimizer.hpp"

namespace vcc::lanes {

// Of the loads of two neighbouring indices along `axis`, the share that repeats another.
double share_of_repeated_loads(llvm::Function& body, unsigned axis, passes::Optimizer& optimizer);

}  // namespace vcc::lanes
