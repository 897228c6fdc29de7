// The types of cells and numbers, and arrays of them, as C describes them.
#pragma once

#include <vcc/runtime.h>

#include <span>
#include <string>

#include "edf/signature.hpp"

namespace vcc::c_api {

struct Cell {
  VccElement element = VCC_STRUCT;
  Index size = 0;
  Index alignment = 1;

  static Cell of(VccElement element, std::size_t struct_bytes = 0);
  static Cell of(const VccArray& array) { return of(array.element, array.struct_bytes); }
  // "f32" or "c64"
  static Cell named(std::string_view name);

  bool is(const Cell& other) const { return element == other.element && size == other.size; }
  bool is_integer() const { return element <= VCC_U64; }
  bool is_complex() const { return element == VCC_C64 || element == VCC_C128; }
  std::string spelling() const;
};

VccValue read_number(const Cell& cell, const void* from);

// False if an integer does not fit.
bool write_number(const VccValue& number, const Cell& cell, void* to);

// The rest throw vcc::Error, whose text follows "it".

// Checks its rank and its sizes.
std::span<const Index> sizes_of(const VccArray& array);

// Writes its strides in cells, and says whether they leave no gaps. It checks that its cells are aligned.
bool find_strides(const VccArray& array, const Cell& cell, std::span<Index> strides);

}  // namespace vcc::c_api
