// The header of NumPy's .npy format, versions 1.0 to 3.0.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vcc::layout {

struct NpyHeader {
  std::string element;  // as a signature spells it, or the file's own text if vcc has no such type
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
  std::size_t data_offset = 0;
};

// No header that is read is longer.
inline constexpr std::size_t longest_npy_header = 1 << 16;

// `start` is the beginning of the file. Throws vcc::Error, whose text completes "the file ...".
NpyHeader parse_npy_header(std::string_view start);

// Of version 1.0, for little-endian cells in C order.
std::string npy_header(std::string_view element, const std::vector<std::int64_t>& shape);

// "(3, 4)", as Python writes it.
std::string npy_shape_text(const std::vector<std::int64_t>& shape);

}  // namespace vcc::layout
