#include "runtime/copy/window.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/copy/strided_copy.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// From the smallest stride up, each axis has to step over all that the others reach.
void require_distinct_cells(const Form& form, const Index* sizes, const Index* strides) {
  std::vector<std::size_t> order(form.rank);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t axis) { return strides[axis]; });
  Index reach = 0;
  for (const std::size_t axis : order) {
    if (sizes[axis] > 1 && strides[axis] <= reach)
      throw Error(cat("the stride of axis ", form.names[axis], " is ", strides[axis],
                      ", so its cells overlap; it must be ", reach + 1, " or more, unless the memory is const"));
    reach += (sizes[axis] - 1) * strides[axis];
  }
}

}  // namespace

bool begins_buffer(const Window& window, Index cells) {
  return window.buffer != nullptr && reinterpret_cast<VccAddress>(window.address) == window.buffer->address() &&
         static_cast<std::uint64_t>(cells * window.cell_size) == window.buffer->bytes();
}

bool is_whole(const Window& window) {
  const layout::Shape shape = shape_of(window);
  return shape.has_dense_strides() && begins_buffer(window, shape.cells()) &&
         layout::allows(*window.form, window.sizes);
}

Index count_coordinates(const Window& window, std::size_t axis) { return shape_of(window).extent(axis); }

Index complete_strides(const Form& form, const Index* sizes, Index* strides, bool writable) {
  Index next = 1;
  for (std::size_t axis = form.rank; axis-- != 0;) {
    if (strides[axis] == dynamic) strides[axis] = next;
    if (__builtin_mul_overflow(strides[axis], sizes[axis], &next))
      throw Error("the tensor's size in bytes does not fit in 63 bits");
  }
  const Index span = layout::Shape{form, sizes, strides}.span();
  if (writable && span != 0) require_distinct_cells(form, sizes, strides);
  return span;
}

Allocation clean_cells(const Window& window, char* present) {
  if (window.buffer == nullptr) return {};
  const Buffer& buffer = *window.buffer;
  const layout::Shape shape = shape_of(window);
  const Index cells = shape.cells();
  const bool dense = shape.has_dense_strides();
  if (dense && !shape.has_spare_cells() && buffer.contents().defined() == Defined::All) {
    if (present != nullptr) std::fill_n(present, cells, 1);
    return {{}, const_cast<void*>(window.address)};
  }

  Allocation clean = allocate_on_host(cells, window.cell_size);
  std::memset(clean.address, 0, static_cast<std::size_t>(cells * window.cell_size));
  if (buffer.contents().defined() == Defined::None) return clean;
  const std::vector<layout::Box> boxes =
      dense ? layout::held_cells(shape) : layout::plan_copy(shape, {shape.form, shape.sizes, nullptr});
  copy_boxes(window.address, clean.address, boxes, window.cell_size);
  if (buffer.contents().defined() == Defined::All) {
    if (present != nullptr) fill_boxes(present, boxes, 1);
    return clean;
  }
  std::vector<char> flags(static_cast<std::size_t>(cells));
  copy_boxes(buffer.contents().mask().data(), flags.data(), boxes, 1);
  for (Index cell = 0; cell < cells; ++cell)
    if (flags[static_cast<std::size_t>(cell)] == 0)
      std::fill_n(static_cast<char*>(clean.address) + cell * window.cell_size, window.cell_size, 0);
  if (present != nullptr) std::ranges::copy(flags, present);
  return clean;
}

}  // namespace vcc::detail
