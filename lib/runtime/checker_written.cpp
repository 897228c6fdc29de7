#include "runtime/checker_written.hpp"

#include <algorithm>

namespace vcc::detail {
namespace {

std::vector<char> cells_with_values(Buffer& buffer) {
  if (!buffer.written().empty()) return buffer.written();
  if (buffer.defined() == Defined::Some) return buffer.mask();
  return std::vector<char>(buffer.bytes() / static_cast<std::uint64_t>(buffer.cell_size()),
                           buffer.defined() == Defined::All ? 1 : 0);
}

}  // namespace

bool has_value(Buffer& buffer, std::size_t cell) {
  if (!buffer.written().empty()) return buffer.written()[cell] != 0;
  return buffer.defined() == Defined::Some ? buffer.mask()[cell] != 0 : buffer.defined() == Defined::All;
}

void start_tracking(Buffer& buffer) {
  if (buffer.written().empty() && buffer.defined() != Defined::All) buffer.written() = cells_with_values(buffer);
}

void stop_tracking_if_full(Buffer& buffer) {
  if (std::ranges::find(buffer.written(), 0) == buffer.written().end()) buffer.written() = std::vector<char>();
}

void track_copy(Buffer& from, Buffer& to, const std::function<void(const char* from, char* to)>& move) {
  if (to.context() == nullptr || (from.written().empty() && to.written().empty())) return;
  const std::vector<char> source = cells_with_values(from);  // a copy, since both may be one buffer
  if (to.written().empty()) to.written() = cells_with_values(to);
  move(source.data(), to.written().data());
  stop_tracking_if_full(to);
}

}  // namespace vcc::detail
