// The run-time side of a mapping. Axes are visited with constant indices, never by a loop, so that inside a kernel a
// shape dissolves into registers.
#pragma once

#include <vcc/mapping.hpp>

#include <array>
#include <cstddef>
#include <utility>

namespace vcc::detail {

template <std::size_t Count, class F>
constexpr void unrolled(F&& f) {
  [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    (f(std::integral_constant<std::size_t, Is>{}), ...);
  }(std::make_index_sequence<Count>{});
}

template <class M>
using PerAxis = std::array<Index, M::rank>;

template <class M, std::size_t Place>
void check_extent(Index size) {
  constexpr const char* name = M::names[Place];
  constexpr Index fixed = M::sizes[Place];
  if (size < 0) fail("axis %s cannot have the negative size %d", name, size);
  if (fixed != dynamic && size != fixed) fail("axis %s has the fixed size %d, not %d", name, fixed, size);
}

// The extents of M: those given, and for the other axes those of `source`, a tensor of mapping Source.
template <class M, class Source, class... Given>
PerAxis<M> resolve_extents([[maybe_unused]] const PerAxis<Source>& source, Extent<Given>... given) {
  static_assert((M::template has<Given> && ...), "vcc: a size is given for an axis that the mapping does not have");
  return [&]<class... Axes>(Mapping<Axes...>) {
    using Sized = Mapping<Given...>;
    static_assert(((Axes::size != dynamic || Sized::template has<Axes> || Source::template has<Axes>) && ...),
                  "vcc: each run-time axis needs a size, written like Row(64)");
    [[maybe_unused]] const PerAxis<Sized> sizes{given.size...};
    [[maybe_unused]] const auto size_of = [&]<class A>(A) {
      Index size = A::size;
      if constexpr (Sized::template has<A>) {
        size = sizes[Sized::template position<A>];
      } else if constexpr (A::size == dynamic) {
        size = source[Source::template position<A>];
      }
      check_extent<M, M::template position<A>>(size);
      return size;
    };
    return PerAxis<M>{size_of(Axes{})...};
  }(M{});
}

template <class M, class... Given>
PerAxis<M> make_extents(Extent<Given>... given) {
  return resolve_extents<M, Mapping<>>({}, given...);
}

// Empty axes count as 1 in the check, so that the strides of an empty tensor cannot overflow either.
template <class T, std::size_t Rank>
Index count_cells(const std::array<Index, Rank>& extents) {
  Index bytes = sizeof(T);
  Index cells = 1;
  unrolled<Rank>([&](auto axis) {
    if (__builtin_mul_overflow(bytes, extents[axis] == 0 ? 1 : extents[axis], &bytes))
      fail("the tensor's size in bytes does not fit in 63 bits");
    cells *= extents[axis];
  });
  return cells;
}

template <std::size_t Rank>
std::array<Index, Rank> dense_strides(const std::array<Index, Rank>& extents) {
  std::array<Index, Rank> strides{};
  [[maybe_unused]] Index step = 1;
  unrolled<Rank>([&](auto from_end) {
    constexpr std::size_t axis = Rank - 1 - from_end;
    strides[axis] = step;
    step *= extents[axis];
  });
  return strides;
}

}  // namespace vcc::detail
