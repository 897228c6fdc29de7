// Rewrites that steer round faults of LLVM 22's code generators, and that more than one target needs. They come after
// the last InstCombine, which would undo them. docs/llvm-faults.md lists all such faults.
#pragma once

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

// The same choice between two reals, made on their bits, so that it cannot become a minimum or a maximum.
llvm::Value* select_bits(Builder& builder, llvm::SelectInst& select);

// On AArch64 and NVPTX, `x < 0 ? x : 0` would become a minimum, which gives -0 for -0 (llvm-project 210077).
void keep_signs_of_zeros(llvm::Function& function);

// InstCombine reads a lane's lowest bit from the same vector taken as bits, such as <128 x i1>, which no GPU has
// (llvm-project 186864). This reads it from a number again.
void read_bits_from_numbers(llvm::Function& function);

}  // namespace vcc::compiler
