#include "runtime/strided_copy.hpp"

#include <cstring>
#include <span>

namespace vcc::detail {
namespace {

template <Index Size>
void copy_cells(const char* from, char* to, std::span<const Dimension> dimensions) {
  const auto [extent, from_stride, to_stride] = dimensions.front();
  if (dimensions.size() > 1) {
    for (Index i = 0; i < extent; ++i)
      copy_cells<Size>(from + i * from_stride * Size, to + i * to_stride * Size, dimensions.subspan(1));
  } else if (from_stride == 1 && to_stride == 1) {
    std::memcpy(to, from, static_cast<std::size_t>(extent * Size));
  } else {
    for (Index i = 0; i < extent; ++i) std::memcpy(to + i * to_stride * Size, from + i * from_stride * Size, Size);
  }
}

}  // namespace

std::vector<Dimension> simplified(const std::vector<Dimension>& dimensions) {
  std::vector<Dimension> kept;
  for (const Dimension& inner : dimensions) {
    if (inner.extent == 1) continue;
    if (!kept.empty() && kept.back().from_stride == inner.extent * inner.from_stride &&
        kept.back().to_stride == inner.extent * inner.to_stride) {
      kept.back() = {kept.back().extent * inner.extent, inner.from_stride, inner.to_stride};
    } else {
      kept.push_back(inner);
    }
  }
  if (kept.empty()) kept.push_back({1, 1, 1});
  return kept;
}

void strided_copy(const void* from, void* to, const std::vector<Dimension>& dimensions, Index cell_size) {
  const auto copy = cell_size == 1   ? copy_cells<1>
                    : cell_size == 2 ? copy_cells<2>
                    : cell_size == 4 ? copy_cells<4>
                                     : copy_cells<8>;
  copy(static_cast<const char*>(from), static_cast<char*>(to), simplified(dimensions));
}

}  // namespace vcc::detail
