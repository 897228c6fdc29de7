// Gives each lane its own cells of a local variable, by rewriting addresses. The lanes' cells are interleaved where all
// accesses have one size, so that an index that the lanes share makes a plain vector access:
//
//   load a[i]    ->    load a[i * lanes + lane]
//
// Otherwise each lane gets a whole copy, and accesses become gathers. After this the vectorizer knows nothing special
// of local memory.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

// On an access whose address is valid in every lane, so that a mask can be applied in registers.
inline constexpr llvm::StringLiteral always_valid_mark = "vcc.valid";

// On any other access to a local whose lanes are interleaved. If it is consecutive, it touches one whole row of them.
inline constexpr llvm::StringLiteral whole_row_mark = "vcc.row";

// For all the lanes and copies of a body together. They live on the stack of whichever thread runs it.
inline constexpr std::uint64_t most_private_bytes = std::uint64_t{128} << 10;

void address_locals_by_lane(llvm::Function& function, unsigned lanes);

// A scalar part of a reduction's value.
struct Field {
  std::uint64_t offset;
  llvm::Type* type;
};

// Covers the `size` bytes that `pointer` points to, following the function's own accesses where it can.
llvm::SmallVector<Field> fields_of(const llvm::Argument& pointer, std::uint64_t size);

// Makes `pointer` point to one value for each lane, stored field by field.
void spread_over_lanes(llvm::Argument& pointer, llvm::ArrayRef<Field> fields, llvm::Align alignment, unsigned lanes);

// Where lane 0 of such a field is.
llvm::Value* field_address(Builder& builder, llvm::Value* spread, const Field& field, unsigned lanes);

}  // namespace vcc::compiler
