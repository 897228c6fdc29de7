// A GPU's integers have 32 bits, and one operation on 64 takes two to five of its instructions.
#pragma once

#include <llvm/IR/Function.h>

#include <set>

#include "edf/signature.hpp"

namespace vcc::compiler::gpu {

// Tells the entry that the extents and strides of its tensors of several axes are short (edf::is_short), and returns
// those slots. One axis may well be longer, and its indices need little arithmetic.
std::set<std::size_t> assume_short_shapes(llvm::Function& entry, const edf::Signature& signature);

// In a whole kernel, does in 32 bits what is known to fit there. InstCombine would undo it.
//
//   smin(y + 1, height - 1) * stride    ->    sext(smin(y32 + 1, height32 - 1)) * sext(stride32)
void narrow_indices(llvm::Function& kernel);

}  // namespace vcc::compiler::gpu
