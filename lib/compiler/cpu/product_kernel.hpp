// The innermost loop of a product: a tile of sums in registers, over some words of packed operands.
#pragma once

#include "compiler/schedule/sum_forms.hpp"

namespace vcc::compiler {

// Of a word of flipped rows, whose bytes are all zero.
inline constexpr std::uint32_t flipped_zeros = 0x80808080;

struct TileOperands {
  llvm::Value* sums;     // [part][row][lane]
  llvm::Value* rows;     // [word][row]
  llvm::Value* columns;  // [word][lane], for each part
  llvm::Value* part_bytes;
  llvm::Value* begin;  // the words; there is at least one
  llvm::Value* end;
};

void emit_tile_loop(Builder& builder, const TileOperands& operands, llvm::Type* cell, unsigned parts,
                    const Schedule& schedule, const std::optional<DotProduct>& dot);

}  // namespace vcc::compiler
