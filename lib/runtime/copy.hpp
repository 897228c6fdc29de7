// The parts of a copy between two buffers, for copies that involve more. Boxes count from the start of each buffer.
#pragma once

#include "layout/copy_plan.hpp"
#include "runtime/buffer.hpp"

namespace vcc::detail {

// The values, and whether each cell has one.
void copy_cells(Buffer& from, Buffer& to, std::vector<layout::Box> boxes);

// What skipped launches have to do with the data. `whole` says that nothing is left of the target's.
void copy_history(const Buffer& from, Buffer& to, bool whole);

}  // namespace vcc::detail
