// Works out the `long double` constants that LLVM leaves, such as those with which std::generate_canonical counts an
// engine's bits.
//
//   for (k = 53 / (logl(r) / logl(2)); k != 0; --k) { sum += draw() * scale; scale *= r; }    ->    two draws
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

void fold_long_doubles(llvm::Function& function, Optimizer& optimizer);

}  // namespace vcc::compiler
