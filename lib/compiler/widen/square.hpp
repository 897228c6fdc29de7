// Neighbouring pixels take the same branches more often than the pixels of a long row do. This lets a vector hold a
// small rectangle of iterations, whose corner the indices name:
//
//   body(y, x)    ->    y += lane / columns;  x += lane % columns;  if (y < y_end && x < x_end) body(y, x)
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

// The copy has two more parameters: the ends along `row_axis` and `axis`.
llvm::Function* in_square(llvm::Function& body, unsigned row_axis, unsigned axis, unsigned columns);

}  // namespace vcc::compiler
