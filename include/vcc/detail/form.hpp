// The normal form of a mapping: each coordinate is a number in a mixed radix, and each of its digits has a stride.
//
//   m<I / 4, J, I % 4>, with I = 8 and J = 3:    cell = (I / 4) * 12 + (I % 4) * 1 + J * 4
#pragma once

#include <vcc/detail/formula.hpp>

#include <cstddef>

namespace vcc::detail {

// `factor` times the run-time sizes of some axes, over `divisor`.
struct Quantity {
  Index factor = 1;
  Index divisor = 1;
  unsigned axes = 0;  // a bit for each

  constexpr bool operator==(const Quantity&) const = default;
  constexpr bool is_fixed() const { return axes == 0; }

  constexpr Quantity over(Index n) const {
    Index common = factor;
    for (Index rest = n; rest != 0;) {
      const Index next = common % rest;
      common = rest;
      rest = next;
    }
    return {factor / common, divisor * (n / common), axes};
  }
  constexpr Quantity reduced() const { return Quantity{factor, 1, axes}.over(divisor); }
};

struct Digit {
  std::size_t axis = 0;  // most_terms for one that repeats the data
  Index step = 1;        // of the coordinate
  Index count = 1;       // `dynamic` for the axis's size over `step`
  Quantity stride{};
  bool reaches_end = false;  // whether the axis has no coordinate past this digit's last
  Index period = 1;          // how many coordinates the axis's lower digits hold

  constexpr bool repeats() const { return axis == most_terms; }
};

// What the cut at `node` needs of the number of cells that it cuts.
struct Condition {
  std::size_t node = 0;
  Op op = Op::Divide;
  Index n = 1;
  Quantity cells{};

  constexpr bool holds(Index value) const {
    return op == Op::Resize ? n <= value : op == Op::Pad ? n >= value : value % n == 0;
  }

  // For detail::fail, with the term, n and the value.
  constexpr const char* complaint() const {
    if (op == Op::Resize) return "%s needs %d cells or more, but its operand has %d";
    return op == Op::Pad ? "%s has room for %d cells, but its operand has %d"
                         : "%s needs a size that %d divides, not %d";
  }
};

enum class Flaw { None, NotPositive, Indivisible, Grows, Shrinks, Overlap, TooLarge };

// Counts the coordinates below a size that an axis's digits hold. They are taken from the highest down.
struct Tally {
  Index left;
  Index held = 0;

  constexpr void take(Index step, Index count, Index period) {
    const bool all = count != dynamic && left / step >= count;
    held += (all ? count : left / step) * period;
    left = all ? 0 : left % step;
  }
  constexpr Index total() const { return held + (left > 0 ? 1 : 0); }
};

struct Form : Formula {
  Flaw flaw = Flaw::None;
  Quantity cell_count{};
  // False if a cut goes through a group's row, as in resize(group(A, B), 7). Only the formula then says where a cell
  // is.
  bool regular = true;
  std::size_t digit_count = 0;
  std::size_t stride_count = 0;  // the digits that come first: by axis, and within it from the highest
  Digit digits[most_terms]{};
  std::size_t condition_count = 0;  // on run-time sizes
  Condition conditions[2 * most_terms]{};

  constexpr bool repeats() const { return digit_count != stride_count; }
  constexpr bool is_highest(std::size_t digit) const {
    return digit == 0 || digits[digit - 1].axis != digits[digit].axis;
  }

  constexpr std::size_t first_digit(std::size_t axis) const {
    std::size_t digit = 0;
    while (digit < stride_count && digits[digit].axis < axis) ++digit;
    return digit;
  }
  constexpr std::size_t digits_of(std::size_t axis) const { return first_digit(axis + 1) - first_digit(axis); }

  // Whether it holds every coordinate of the axis, whatever its size.
  constexpr bool holds_all(std::size_t axis) const {
    const Digit& highest = digits[digits_of(axis) != 0 ? first_digit(axis) : 0];
    return regular && digits_of(axis) != 0 && highest.reaches_end && highest.step == highest.period;
  }

  constexpr Index extent(std::size_t axis, Index size) const {
    Tally tally{size};
    for (std::size_t digit = first_digit(axis); digit < stride_count && digits[digit].axis == axis; ++digit)
      tally.take(digits[digit].step, digits[digit].count, digits[digit].period);
    return tally.total();
  }
};

// Evaluates a formula from its leaves up. The digits of a term lie together, outermost first, so the term that a cut
// applies to is always at the end of the list.
class FormBuilder {
 public:
  constexpr explicit FormBuilder(const Formula& formula) { static_cast<Formula&>(form_) = formula; }

  constexpr Form build() {
    for (std::size_t at = 0; at < form_.length && form_.flaw == Flaw::None; ++at) {
      const Node& node = form_.nodes[at];
      if (node.is_leaf()) {
        add_leaf(node);
      } else if (node.is_pair()) {
        join();
      } else {
        cut(at, node);
      }
    }
    form_.cell_count = terms_[0].cells.reduced();
    for (std::size_t i = 0; i < form_.digit_count; ++i) form_.digits[i].stride = form_.digits[i].stride.reduced();
    if (form_.flaw == Flaw::None) sort_digits();
    return form_;
  }

 private:
  struct Term {
    std::size_t first = 0;
    Quantity cells{};
    bool sealed = false;  // it has a fixed number of cells, yet strides that are known only at run time
  };

  constexpr Term& top() { return terms_[depth_ - 1]; }

  constexpr Index product(Index a, Index b) {
    Index result = 0;
    if (!__builtin_mul_overflow(a, b, &result)) return result;
    form_.flaw = Flaw::TooLarge;
    return 1;
  }

  constexpr Quantity product(const Quantity& a, const Quantity& b) {
    if ((a.axes & b.axes) != 0) form_.flaw = Flaw::Overlap;
    return {product(a.factor, b.factor), product(a.divisor, b.divisor), a.axes | b.axes};
  }

  constexpr void erase(std::size_t first, std::size_t count) {
    form_.digit_count -= count;
    for (std::size_t i = first; i < form_.digit_count; ++i) form_.digits[i] = form_.digits[i + count];
  }

  constexpr void add_leaf(const Node& node) {
    const bool is_axis = node.op == Op::Axis;
    const Index count = is_axis ? form_.fixed_sizes[node.n] : node.n;
    if (!is_axis && count < 1) form_.flaw = Flaw::NotPositive;
    terms_[depth_++] = {form_.digit_count,
                        count == dynamic && is_axis ? Quantity{1, 1, 1U << node.n} : Quantity{count}};
    form_.digits[form_.digit_count++] = {
        is_axis ? static_cast<std::size_t>(node.n) : most_terms, 1, count, {}, is_axis};
  }

  constexpr void join() {
    const Term right = terms_[--depth_];
    for (std::size_t i = top().first; i < right.first; ++i)
      form_.digits[i].stride = product(form_.digits[i].stride, right.cells);
    top().cells = product(top().cells, right.cells);
    top().sealed |= right.sealed;
  }

  constexpr void require(const Condition& condition) {
    if (!condition.cells.is_fixed()) {
      form_.conditions[form_.condition_count++] = condition;
    } else if (!condition.holds(condition.cells.factor)) {
      form_.flaw = condition.op == Op::Resize ? Flaw::Grows
                   : condition.op == Op::Pad  ? Flaw::Shrinks
                                              : Flaw::Indivisible;
    }
  }

  constexpr void cut(std::size_t at, const Node& node) {
    if (node.n < (node.op == Op::Divide || node.op == Op::Remainder ? 1 : 0)) form_.flaw = Flaw::NotPositive;
    if (node.op == Op::Divide) product(top().cells.divisor, node.n);
    if (form_.flaw == Flaw::None) require({at, node.op, node.n, top().cells});
    if (form_.flaw != Flaw::None) return;
    if (node.op == Op::Pad) {
      pad(node.n);
    } else if (top().sealed || top().cells.factor == 0 || node.n == 0 ||
               !(node.op == Op::Divide ? divide(at, node.n) : truncate(at, node))) {
      form_.regular = false;
      top().sealed = true;
    }
    top().cells = node.op == Op::Divide ? top().cells.over(node.n) : Quantity{node.n};
  }

  // The outermost digit counts on into the padding, where the axis's size tells it from data.
  constexpr void pad(Index n) {
    Digit& outermost = form_.digits[top().first < form_.digit_count ? top().first : 0];
    const bool extends = top().first < form_.digit_count && !top().sealed && outermost.reaches_end &&
                         outermost.stride.is_fixed() && outermost.stride.factor != 0;
    if (!extends) {
      top().sealed |= !top().cells.is_fixed() || top().cells.factor == 0;
    } else if (outermost.count < n / outermost.stride.factor) {
      outermost.count = n / outermost.stride.factor;
    }
  }

  // A cut within a run-time axis that is not the term's outermost has to fall on the end of its rows too.
  constexpr void require_whole_rows(std::size_t at, std::size_t digit, Index n) {
    const Digit& cut = form_.digits[digit];
    if (cut.count == dynamic && digit != top().first)
      require({at, Op::Divide, product(cut.step, n), {1, 1, 1U << cut.axis}});
  }

  // Keeps the cells whose offset is a multiple of n.
  constexpr bool divide(std::size_t at, Index n) {
    Index reach = 0;  // of the digits inside the one at hand, while none of them is kept
    std::size_t end = form_.digit_count;
    for (; end != top().first; --end) {
      const Digit& digit = form_.digits[end - 1];
      const bool within = digit.count != dynamic && (reach += (digit.count - 1) * digit.stride.factor) < n;
      if (!within || (end - 1 == top().first && n % digit.stride.factor == 0)) break;
    }
    const std::size_t split = end != top().first && form_.digits[end - 1].stride.factor % n != 0 ? end - 1 : end;
    if (split != end && n % form_.digits[split].stride.factor != 0) return false;
    const bool rows_vary = split != end && form_.digits[split].count == dynamic;
    for (std::size_t i = top().first; i < split && !rows_vary; ++i)
      if (form_.digits[i].stride.factor % n != 0) return false;

    for (std::size_t i = top().first; i < split; ++i) form_.digits[i].stride = form_.digits[i].stride.over(n);
    if (split != end) {
      Digit& digit = form_.digits[split];
      const Index every = n / digit.stride.factor;
      require_whole_rows(at, split, every);
      digit.step = product(digit.step, every);
      digit.count = rows_vary ? dynamic : (digit.count - 1) / every + 1;
      digit.stride = {};
    }
    form_.digit_count = end;
    return true;
  }

  // Keeps the first n cells.
  constexpr bool truncate(std::size_t at, const Node& node) {
    Index reach = 0;
    std::size_t kept = form_.digit_count;
    const auto begins_inside = [&](const Digit& digit) {
      return digit.stride.is_fixed() && digit.stride.factor < node.n;
    };
    for (; kept != top().first && begins_inside(form_.digits[kept - 1]); --kept)
      if (kept != form_.digit_count) reach += (form_.digits[kept].count - 1) * form_.digits[kept].stride.factor;
    if (kept != form_.digit_count) {
      Digit& digit = form_.digits[kept];
      Index count = (node.n - 1) / digit.stride.factor + 1;
      if (digit.count != dynamic && digit.count < count) count = digit.count;
      if ((count - 1) * digit.stride.factor + reach >= node.n) return false;
      if (digit.count == dynamic && kept != top().first && (node.op == Op::Resize || node.n % digit.stride.factor != 0))
        return false;
      require_whole_rows(at, kept, count);
      digit.count = count;
      digit.reaches_end = false;
    }
    erase(top().first, kept - top().first);
    return true;
  }

  constexpr void sort_digits() {
    for (std::size_t i = form_.digit_count; i-- != 0;)
      if (form_.digits[i].count == 1 && !form_.digits[i].reaches_end) erase(i, 1);
    for (std::size_t sorted = 1; sorted < form_.digit_count; ++sorted) {
      const Digit moved = form_.digits[sorted];
      const auto follows = [&](const Digit& other) {
        return other.axis != moved.axis ? other.axis > moved.axis : other.step < moved.step;
      };
      std::size_t place = sorted;
      for (; place != 0 && follows(form_.digits[place - 1]); --place) form_.digits[place] = form_.digits[place - 1];
      form_.digits[place] = moved;
    }
    while (form_.stride_count < form_.digit_count && !form_.digits[form_.stride_count].repeats()) ++form_.stride_count;

    Index reach = 0;
    for (std::size_t i = form_.stride_count; i-- != 0;) {
      const Digit& lower = form_.digits[i];
      if (form_.is_highest(i)) {
        reach = 0;
        continue;
      }
      reach += product(lower.count - 1, lower.step);
      if (lower.reaches_end || form_.digits[i - 1].step <= reach) form_.flaw = Flaw::Overlap;
      form_.digits[i - 1].period = product(lower.period, lower.count);
    }
  }

  Form form_;
  Term terms_[most_terms]{};
  std::size_t depth_ = 0;
};

constexpr Form normal_form(const Formula& formula) { return FormBuilder(formula).build(); }

}  // namespace vcc::detail
