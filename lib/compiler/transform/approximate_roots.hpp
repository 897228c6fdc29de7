// Under --fast-math, a division by a float's square root becomes a product with the processor's estimate of the inverse
// root, after one Newton step. That is within 2 ULP, and leaves the divider free. A root by itself gains nothing.
//
//   a / sqrt(x)    ->    a * r          a / (x * sqrt(x))    ->    a * r * r * r
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

void approximate_roots(llvm::Function& function, Optimizer& optimizer);

}  // namespace vcc::compiler
