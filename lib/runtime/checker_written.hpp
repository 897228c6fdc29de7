// Keeps Buffer::written, which outlasts a checked launch: the cells that really hold a value, whatever to_buf reports.
#pragma once

#include <functional>

#include "runtime/buffer.hpp"

namespace vcc::detail {

bool has_value(Buffer& buffer, std::size_t cell);

// Before anything declares cells defined that may not be written.
void start_tracking(Buffer& buffer);
void stop_tracking_if_full(Buffer& buffer);

// Before a copy changes which of the target's cells are defined. `move` does that copy on a byte for each cell of the
// two buffers. A host's buffer is never tracked, since the program may write it unseen.
void track_copy(Buffer& from, Buffer& to, const std::function<void(const char* from, char* to)>& move);

}  // namespace vcc::detail
