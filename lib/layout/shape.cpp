#include "layout/shape.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <numeric>
#include <span>

#include "support/text.hpp"

namespace vcc::layout {
namespace {

using detail::Digit;
using detail::Quantity;

// Leaves room to multiply by the size of a cell.
constexpr Index most_cells = INT64_MAX / 8;

std::string text_of(const Form& form, std::size_t node) {
  struct {
    std::string text;
    void put(const char* more) { text += more; }
    void number(Index value) { text += std::to_string(value); }
  } out;
  form.print(node, out);
  return out.text;
}

[[noreturn]] void fail_too_large() { throw Error("the tensor's size in bytes does not fit in 63 bits"); }

// Empty axes count as 1 here, so that the strides of an empty tensor cannot overflow either.
void check_overflow(const Quantity& quantity, const Index* sizes, Index unit) {
  Index product = 0;
  bool overflows = __builtin_mul_overflow(std::max<Index>(quantity.factor, 1), unit, &product);
  for (unsigned axis = 0; quantity.axes >> axis != 0; ++axis)
    if ((quantity.axes >> axis & 1) != 0)
      overflows |= __builtin_mul_overflow(product, std::max<Index>(sizes[axis], 1), &product);
  if (overflows) fail_too_large();
}

// How many values a digit takes.
Index values_of(const Shape& shape, std::size_t position) {
  const Digit& digit = shape.form.digits[position];
  const Index tiles = (shape.extent(digit.axis) - 1) / digit.period + 1;
  return shape.form.is_highest(position) ? tiles : std::min(tiles, digit.count);
}

}  // namespace

std::string text_of(const Form& form) {
  const std::string terms = text_of(form, form.root());
  return cat("m<", terms == "1" ? "" : terms, '>');
}

Index value_of(const Quantity& quantity, const Index* sizes) {
  Index product = 1;
  for (unsigned axis = 0; quantity.axes >> axis != 0; ++axis)
    if ((quantity.axes >> axis & 1) != 0) product *= sizes[axis];
  return product / quantity.divisor * quantity.factor;
}

bool allows(const Form& form, const Index* sizes) {
  return std::all_of(form.conditions, form.conditions + form.condition_count, [&](const detail::Condition& condition) {
    return condition.holds(value_of(condition.cells, sizes));
  });
}

void check_sizes(const Form& form, const Index* sizes, Index cell_size) {
  for (const detail::Condition& condition : std::span(form.conditions, form.condition_count)) {
    check_overflow(condition.cells, sizes, 1);
    if (const Index cells = value_of(condition.cells, sizes); !condition.holds(cells))
      throw Error(format_failure(condition.complaint(), text_of(form, condition.node).c_str(), condition.n, cells, 0));
  }
  check_overflow(form.cell_count, sizes, cell_size);
}

Index Shape::stride(std::size_t digit) const {
  return strides != nullptr && digit < form.stride_count ? strides[digit] : value_of(form.digits[digit].stride, sizes);
}

Index Shape::extent(std::size_t axis) const {
  if (form.regular) return form.holds_all(axis) ? sizes[axis] : form.extent(axis, sizes[axis]);
  std::vector<Index> held;
  std::vector<Index> coordinates(form.rank);
  for (Index cell = 0, count = cells(); cell < count; ++cell)
    if (form.locate(cell, sizes, coordinates.data()) && (held.empty() || held.back() != coordinates[axis]))
      held.push_back(coordinates[axis]);
  std::ranges::sort(held);
  return std::unique(held.begin(), held.end()) - held.begin();
}

bool Shape::has_dense_strides() const {
  for (std::size_t digit = 0; form.regular && digit < form.stride_count; ++digit)
    if (stride(digit) != value_of(form.digits[digit].stride, sizes) &&
        sizes[form.digits[digit].axis] > form.digits[digit].step)
      return false;
  return true;
}

bool Shape::has_spare_cells() const {
  if (!form.regular) return true;
  Index held = 1;
  for (std::size_t axis = 0; axis < form.rank; ++axis) held *= extent(axis);
  return held != cells();
}

Index Shape::span() const {
  if (!form.regular) return cells();
  if (std::any_of(sizes, sizes + form.rank, [](Index size) { return size == 0; })) return 0;
  Index total = 1;
  for (std::size_t digit = 0; digit < form.stride_count; ++digit) {
    // Each launch may ask this of each of its tensors, so the usual case does not divide.
    const bool is_whole_axis = form.digits[digit].reaches_end && form.digits[digit].step == 1;
    const Index values = is_whole_axis ? sizes[form.digits[digit].axis] : values_of(*this, digit);
    Index reach = 0;
    if (__builtin_mul_overflow(values - 1, stride(digit), &reach) || reach > most_cells - total) fail_too_large();
    total += reach;
  }
  return total;
}

std::optional<std::vector<Index>> Shape::indices_of(Index cell) const {
  std::vector<Index> indices(form.rank);
  if (cell < 0 || cell >= span()) return std::nullopt;
  if (!form.regular) return form.locate(cell, sizes, indices.data()) ? std::optional(indices) : std::nullopt;
  std::vector<std::size_t> order(form.stride_count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](std::size_t digit) { return stride(digit); });
  for (const std::size_t digit : order) {
    const Index value = stride(digit) == 0 ? 0 : std::min(cell / stride(digit), values_of(*this, digit) - 1);
    indices[form.digits[digit].axis] += value * form.digits[digit].period;
    cell -= value * stride(digit);
  }
  for (std::size_t axis = 0; axis < form.rank; ++axis)
    if (indices[axis] >= extent(axis)) return std::nullopt;
  return cell == 0 ? std::optional(indices) : std::nullopt;
}

}  // namespace vcc::layout
