// Computes the addresses that lanes look up in 32 bits, which takes half the registers and suits a gather.
//
//   grid + 4 * (sext(y) * pitch + sext(x + 1))    ->    grid + 4 * sext(y * trunc(pitch) + x) + 4
//
// The offset is right modulo 2^32 whatever wraps on the way, and so is exact in an object that is small.
#pragma once

#include "compiler/analysis/variance.hpp"

namespace vcc::compiler {

// True if it changed an address. What the old one needed is left to die.
bool shorten_offsets(llvm::Function& prepared, const Grid& grid);

// An address of the second form.
struct ShortAddress {
  llvm::Value* base;  // the same in all lanes
  llvm::Value* index;
  unsigned scale;
  std::int64_t displacement;
};

std::optional<ShortAddress> as_short_address(llvm::Value* address, const Variances& variances);

}  // namespace vcc::compiler
