// Copies between two layouts in the host's memory.
#pragma once

#include <vector>

#include "layout/copy_plan.hpp"

namespace vcc::detail {

// The two sides must not overlap. `cell_size` is 1, 2, 4 or 8.
void copy_boxes(const void* from, void* to, const std::vector<layout::Box>& boxes, Index cell_size,
                unsigned threads = 1);

// Sets the targets of the boxes, in cells of one byte.
void fill_boxes(char* to, std::vector<layout::Box> boxes, char value);

}  // namespace vcc::detail
