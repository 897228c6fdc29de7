// The header of NumPy's .npy format, versions 1.0 to 3.0.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "layout/npy_type.hpp"

namespace vcc::layout {

struct NpyHeader {
  NpyType type;
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
  std::size_t data_offset = 0;
};

// No header that is read is longer.
inline constexpr std::size_t longest_npy_header = 1 << 16;

// `start` is the beginning of the file. Throws vcc::Error, whose text completes "the file ...".
NpyHeader parse_npy_header(std::string_view start);

// For little-endian cells in C order. Throws vcc::Error if it would be longer than one that is read.
std::string npy_header(const NpyType& type, const std::vector<std::int64_t>& shape);

// "(3, 4)", as Python writes it.
std::string npy_shape_text(const std::vector<std::int64_t>& shape);

}  // namespace vcc::layout
