// When two mappings agree.
#pragma once

#include <vcc/detail/form.hpp>

#include <cstddef>
#include <string_view>

namespace vcc::detail {

// Where the axis of that name is in `form`, or its rank.
constexpr std::size_t find_axis(const Formula& form, std::string_view name) {
  std::size_t axis = 0;
  while (axis < form.rank && name != form.names[axis]) ++axis;
  return axis;
}

// The digits of one axis, or those that repeat, with each join made and each digit that holds nothing left out.
struct ReducedDigits {
  std::size_t count = 0;
  Digit digits[most_terms]{};

  constexpr ReducedDigits(const Form& form, std::size_t axis) {
    const Index size = axis == most_terms ? dynamic : form.fixed_sizes[axis];
    for (std::size_t i = 0; i < form.digit_count; ++i) {
      Digit digit = form.digits[i];
      if (digit.axis != axis || digit.count == 1 || (size != dynamic && digit.step >= size)) continue;
      if (digit.repeats()) digit.step = 1;
      // Only the digits that repeat can be out of order.
      std::size_t place = count++;
      for (; digit.repeats() && place != 0 && is_inside(digits[place - 1].stride, digit.stride); --place)
        digits[place] = digits[place - 1];
      digits[place] = digit;
    }
    for (std::size_t i = count; i-- > 1;) join(i);
    if (count != 0 && size != dynamic && digits[0].count > (size - 1) / digits[0].step)
      digits[0].count = (size - 1) / digits[0].step + 1;
  }

  constexpr bool operator==(const ReducedDigits& other) const {
    for (std::size_t i = 0; i < count && count == other.count; ++i)
      if (digits[i].step != other.digits[i].step || digits[i].count != other.digits[i].count ||
          digits[i].stride != other.digits[i].stride)
        return false;
    return count == other.count;
  }

 private:
  static constexpr bool is_inside(const Quantity& a, const Quantity& b) {
    return a.axes != b.axes ? (a.axes & b.axes) == a.axes : a.factor < b.factor;
  }

  constexpr void join(std::size_t lower) {
    const Digit low = digits[lower];
    Digit& high = digits[lower - 1];
    if (high.stride != Quantity{low.stride.factor * low.count, low.stride.divisor, low.stride.axes}.reduced()) return;
    if (!low.repeats() && high.step != low.step * low.count) return;
    high = {low.axis, low.step, high.count == dynamic ? dynamic : high.count * low.count, low.stride};
    for (--count; lower < count; ++lower) digits[lower] = digits[lower + 1];
  }
};

constexpr bool agree_in_each_cell(const Form& a, const Form& b) {
  Index here[most_terms]{};
  Index there[most_terms]{};
  for (Index cell = 0; cell < a.cell_count.factor; ++cell) {
    const bool held = a.locate(cell, a.fixed_sizes, here);
    if (held != b.locate(cell, b.fixed_sizes, there)) return false;
    for (std::size_t axis = 0; held && axis < a.rank; ++axis)
      if (here[axis] != there[find_axis(b, a.names[axis])]) return false;
  }
  return true;
}

constexpr bool same_nodes(const Form& a, const Form& b) {
  for (std::size_t i = 0; i < a.length && a.length == b.length; ++i) {
    const Index n = a.nodes[i].op == Op::Axis ? static_cast<Index>(find_axis(b, a.names[a.nodes[i].n])) : a.nodes[i].n;
    if (a.nodes[i].op != b.nodes[i].op || n != b.nodes[i].n) return false;
  }
  return a.length == b.length;
}

// Exact for fixed axes. With run-time ones, it is true only if they agree at every size that both allow.
constexpr bool are_equivalent(const Form& a, const Form& b) {
  bool fixed = true;
  bool empty = false;
  for (std::size_t axis = 0; axis < a.rank; ++axis) {
    const std::size_t twin = find_axis(b, a.names[axis]);
    if (twin == b.rank || a.fixed_sizes[axis] != b.fixed_sizes[twin]) return false;
    fixed &= a.fixed_sizes[axis] != dynamic;
    empty |= a.fixed_sizes[axis] == 0;
  }
  if (a.rank != b.rank || a.cell_count != b.cell_count) return false;
  if (empty || same_nodes(a, b)) return true;
  if (!a.regular || !b.regular) return fixed && agree_in_each_cell(a, b);
  for (std::size_t axis = 0; axis < a.rank; ++axis)
    if (ReducedDigits(a, axis) != ReducedDigits(b, find_axis(b, a.names[axis]))) return false;
  return ReducedDigits(a, most_terms) == ReducedDigits(b, most_terms);
}

constexpr bool same_digits(const Form& a, const Form& b) {
  for (std::size_t i = 0; i < a.stride_count; ++i)
    if (a.digits[i].axis != b.digits[i].axis || a.digits[i].period != b.digits[i].period) return false;
  return a.stride_count == b.stride_count && a.regular == b.regular;
}

// Whether a view of `from` is one of `to` just as it is. Only its strides say where tiles and padding are, and a fixed
// axis may stand for a run-time one.
constexpr bool fits(const Form& from, const Form& to) {
  if (!from.regular || from.rank != to.rank || !same_digits(from, to)) return false;
  for (std::size_t axis = 0; axis < from.rank; ++axis) {
    if (find_axis(to, from.names[axis]) != axis) return false;
    if (to.fixed_sizes[axis] != dynamic && to.fixed_sizes[axis] != from.fixed_sizes[axis]) return false;
  }
  for (std::size_t i = 0; i < from.stride_count; ++i) {
    const Digit& a = from.digits[i];
    const Digit& b = to.digits[i];
    if (a.step != b.step || a.reaches_end != b.reaches_end || (!a.reaches_end && a.count != b.count)) return false;
  }
  return true;
}

}  // namespace vcc::detail
