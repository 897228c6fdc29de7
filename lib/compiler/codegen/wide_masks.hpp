// For processors without mask registers. The code generator holds a vector of i1 in 16 bytes, so it packs each
// comparison's result and unpacks it at each use. This keeps masks at the width that comparisons produce:
//
//   and <8 x i1> %a, %b    ->    and <8 x i32> (sext %a), (sext %b)
//
// It has to come after the last instcombine, which would undo it.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::compiler {

void widen_masks(llvm::Function& function, unsigned vector_bytes);

}  // namespace vcc::compiler
