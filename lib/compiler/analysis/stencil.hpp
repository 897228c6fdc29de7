// Finds stencils: bodies in which the next row loads cells that this row loads too. Rows that run together then load
// each of those once.
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// Of the loads of two neighbouring indices along `axis`, the share that repeats another.
double share_of_repeated_loads(llvm::Function& body, unsigned axis, Optimizer& optimizer);

}  // namespace vcc::compiler
