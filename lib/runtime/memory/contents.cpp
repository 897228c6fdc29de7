#include "runtime/memory/contents.hpp"

#include <algorithm>

namespace vcc::detail {

std::vector<char> Contents::filled() const {
  return std::vector<char>(bytes_ / static_cast<std::uint64_t>(cell_size_), defined() == Defined::All ? 1 : 0);
}

std::vector<char>& Contents::editable_mask() {
  if (defined() != Defined::Some) mask_ = filled();
  set_defined(Defined::Some);
  return mask_;
}

std::vector<char> Contents::cells_with_values() const {
  return !written_.empty() ? written_ : defined() == Defined::Some ? mask_ : filled();
}

bool Contents::has_value(std::size_t cell) const {
  if (!written_.empty()) return written_[cell] != 0;
  return defined() == Defined::Some ? mask_[cell] != 0 : defined() == Defined::All;
}

void Contents::start_tracking() {
  if (written_.empty() && defined() != Defined::All) written_ = cells_with_values();
}

void Contents::stop_tracking_if_full() {
  if (std::ranges::find(written_, 0) == written_.end()) written_ = std::vector<char>();
}

void Contents::track_copy(const Contents& from, const std::function<void(const char* from, char* to)>& move) {
  if (from.written_.empty() && written_.empty()) return;
  const std::vector<char> source = from.cells_with_values();  // a copy, since both may be one buffer
  if (written_.empty()) written_ = cells_with_values();
  move(source.data(), written_.data());
  stop_tracking_if_full();
}

}  // namespace vcc::detail
