// Copies between two layouts in the host's memory.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <vector>

namespace vcc::detail {

struct Dimension {
  Index extent;
  Index from_stride;  // in cells
  Index to_stride;
};

// Drops dimensions of one cell, and joins those that are consecutive on both sides. Outermost first.
std::vector<Dimension> simplified(const std::vector<Dimension>& dimensions);

// The two sides must not overlap. `cell_size` is 1, 2, 4 or 8.
void strided_copy(const void* from, void* to, const std::vector<Dimension>& dimensions, Index cell_size);

}  // namespace vcc::detail
