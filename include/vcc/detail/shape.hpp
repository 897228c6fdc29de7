// The run-time side of a mapping. Axes and digits are visited with constant indices, never by a loop, so that inside a
// kernel a shape dissolves into registers.
#pragma once

#include <vcc/detail/plain.hpp>
#include <vcc/mapping.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace vcc::detail {

template <std::size_t Count, class F>
constexpr void unrolled(F&& f) {
  [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    (f(std::integral_constant<std::size_t, Is>{}), ...);
  }(std::make_index_sequence<Count>{});
}

template <class M>
using Sizes = std::array<Index, M::rank>;

template <class M>
using Strides = std::array<Index, M::form.stride_count>;

template <class... Axes>
Mapping<Axes...> plain_mapping(AxisList<Axes...>);

template <class M>
inline constexpr bool is_plain = std::is_same_v<M, decltype(plain_mapping(typename M::Axes{}))>;

// The term at a node, or with none, "m<...>".
template <class M, std::size_t At = SIZE_MAX>
inline constexpr auto text_of = [] {
  constexpr auto write = [](TextWriter writer) {
    if (At == SIZE_MAX) writer.put("m<");
    if (!std::is_same_v<M, Mapping<>>) M::form.print(At == SIZE_MAX ? M::form.root() : At, writer);
    if (At == SIZE_MAX) writer.put(">");
    return writer.size;
  };
  std::array<char, write({}) + 1> text{};
  write({text.data()});
  return text;
}();

template <Quantity Q, std::size_t Rank>
Index value_of([[maybe_unused]] const std::array<Index, Rank>& sizes) {
  Index product = 1;
  unrolled<Rank>([&](auto axis) {
    if constexpr ((Q.axes >> axis & 1) != 0) product *= sizes[axis];
  });
  return product / Q.divisor * Q.factor;
}

// Empty axes count as 1 here, so that the strides of an empty tensor cannot overflow either.
template <Quantity Q, Index Unit, std::size_t Rank>
void check_overflow([[maybe_unused]] const std::array<Index, Rank>& sizes) {
  Index product = Q.factor == 0 ? 1 : Q.factor;
  bool overflows = __builtin_mul_overflow(product, Unit, &product);
  unrolled<Rank>([&](auto axis) {
    if constexpr ((Q.axes >> axis & 1) != 0)
      overflows |= __builtin_mul_overflow(product, sizes[axis] == 0 ? 1 : sizes[axis], &product);
  });
  if (overflows) fail("the tensor's size in bytes does not fit in 63 bits");
}

template <class M>
void check_fixed_sizes([[maybe_unused]] const Sizes<M>& sizes) {
  unrolled<M::rank>([&](auto axis) {
    constexpr const char* name = M::names[axis];
    constexpr Index fixed = M::sizes[axis];
    if (sizes[axis] < 0) fail("axis %s cannot have the negative size %d", name, sizes[axis]);
    if (fixed != dynamic && sizes[axis] != fixed)
      fail("axis %s has the fixed size %d, not %d", name, fixed, sizes[axis]);
  });
}

// A view need not meet its mapping's conditions, which are about laying out a buffer.
template <class M>
void check_sizes(const Sizes<M>& sizes) {
  check_fixed_sizes<M>(sizes);
  unrolled<M::form.condition_count>([&](auto i) {
    constexpr Condition condition = M::form.conditions[i];
    constexpr const char* complaint = condition.complaint();
    check_overflow<condition.cells, 1>(sizes);
    const Index cells = value_of<condition.cells>(sizes);
    if (!Condition{0, condition.op, condition.n}.holds(cells))
      fail(complaint, text_of<M, condition.node>.data(), condition.n, cells);
  });
}

// The sizes of M: those given, and for the other axes those of `source`, a tensor with the axes Source.
template <class M, class Source, class... Given>
Sizes<M> resolve_sizes([[maybe_unused]] const Sizes<Source>& source, Extent<Given>... given) {
  using Sized = AxisList<Given...>;
  static_assert((M::template has<Given> && ...), "vcc: a size is given for an axis that the mapping does not have");
  static_assert(Sized::has_distinct_names, "vcc: an axis is given two sizes");
  [[maybe_unused]] const Sizes<Sized> numbers{given.size...};
  [[maybe_unused]] const auto size_of = [&]<class A>(A) {
    if constexpr (Sized::template has<A>) {
      return numbers[Sized::template position<A>];
    } else if constexpr (A::size == dynamic && Source::template has<A>) {
      return source[Source::template position<A>];
    } else {
      static_assert(A::size != dynamic, "vcc: each run-time axis needs a size, written like Row(64)");
      return A::size;
    }
  };
  const auto sizes = [&]<class... Axes>(AxisList<Axes...>) { return Sizes<M>{size_of(Axes{})...}; }(typename M::Axes{});
  check_sizes<M>(sizes);
  return sizes;
}

template <class M, class... Given>
Sizes<M> make_sizes(Extent<Given>... given) {
  return resolve_sizes<M, AxisList<>>({}, given...);
}

template <class T, class M>
Index count_cells(const Sizes<M>& sizes) {
  constexpr bool is_plain_cell = Plain<std::remove_const_t<T>>;
  static_assert(is_plain_cell,
                "vcc: a tensor's cell is a number, an enum, or a trivially copyable type with no pointer inside");
  check_overflow<M::form.cell_count, sizeof(T)>(sizes);
  return value_of<M::form.cell_count>(sizes);
}

template <class M>
Strides<M> dense_strides([[maybe_unused]] const Sizes<M>& sizes) {
  Strides<M> strides{};
  unrolled<M::form.stride_count>([&](auto digit) { strides[digit] = value_of<M::form.digits[digit].stride>(sizes); });
  return strides;
}

// How many coordinates of an axis of this size a regular mapping holds.
template <class M, std::size_t Place>
Index extent_of([[maybe_unused]] Index size) {
  if constexpr (M::sizes[Place] != dynamic) {
    constexpr Index fixed = M::form.extent(Place, M::sizes[Place]);
    return fixed;
  } else if constexpr (M::form.holds_all(Place)) {
    return size;
  } else {
    Tally tally{size};
    unrolled<M::form.digits_of(Place)>([&](auto i) {
      constexpr Digit digit = M::form.digits[M::form.first_digit(Place) + i];
      tally.take(digit.step, digit.count, digit.period);
    });
    return tally.total();
  }
}

// In cells, for an index that is in range. It is divided as unsigned, which for a power of two is a shift.
template <class M, std::size_t Place>
Index offset_of([[maybe_unused]] const Strides<M>& strides, [[maybe_unused]] Index index) {
  constexpr std::size_t first = M::form.first_digit(Place);
  if constexpr (M::form.digits_of(Place) == 1) {
    return index * strides[first];
  } else {
    Index offset = 0;
    unrolled<M::form.digits_of(Place)>([&](auto i) {
      constexpr auto period = static_cast<std::uint64_t>(M::form.digits[first + i].period);
      constexpr auto count = static_cast<std::uint64_t>(M::form.digits[first + i].count);
      std::uint64_t digit = static_cast<std::uint64_t>(index) / period;
      if constexpr (i != 0) digit %= count;
      offset += static_cast<Index>(digit) * strides[first + i];
    });
    return offset;
  }
}

}  // namespace vcc::detail
