// Tells the code what is true of every launch: an extent is not negative, and an axis has one size.
//
//   x.extent(N) + y.extent(N)    ->    x.extent(N) + x.extent(N)
#pragma once

#include <llvm/IR/Function.h>

#include "edf/signature.hpp"

namespace vcc::compiler {

void unify_axes(llvm::Function& entry, const edf::Signature& signature);

}  // namespace vcc::compiler
