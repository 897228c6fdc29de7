// The types of a tensor that a Chip mapping spreads: the whole of it, and one chip's part.
#pragma once

#include <vcc/chips.hpp>
#include <vcc/detail/cells.hpp>
#include <vcc/detail/edits.hpp>

#include <type_traits>

namespace vcc::detail {

template <class T>
using UnlessNumber = std::conditional_t<AxesOf<T>::rank == 0, TermList<>, TermList<T>>;

// M, in which each of these axes is a run-time axis that counts only the part's coordinates, as after a slice.
template <class M>
M renumbered(M, AxisList<>);
template <class M, class A, class... Rest>
auto renumbered(M, AxisList<A, Rest...>) {
  constexpr std::size_t place = M::template position<A>;
  if constexpr (M::template has<A> && can_open<A>(M{}) && (M::form.holds_all(place) || M::form.digits_of(place) == 1)) {
    return decltype(renumbered(SliceOf<M, A>{}, AxisList<Rest...>{})){};
  } else {
    return decltype(renumbered(M{}, AxisList<Rest...>{})){};
  }
}

template <class M, class Chip>
struct Spreading {
  static_assert(never<Chip>, "vcc: Chip is a mapping, such as m<Row / 256> or m<>, or even<Row>");
};

template <class... Terms, class... ChipTerms>
struct Spreading<Mapping<Terms...>, Mapping<ChipTerms...>> {
  using Over = Mapping<ChipTerms...>;
  using Whole = decltype(as_mapping((TermList<>{} + ... + UnlessNumber<ChipTerms>{}) + TermList<Terms...>{}));
  using Part = decltype(renumbered(Mapping<Terms...>{}, typename Over::Axes{}));
  static constexpr bool is_even = false;
  static_assert(sizeof...(ChipTerms) == 0 || (Over::form.regular && Whole::form.regular),
                "vcc: a tensor that is spread over chips cannot have a mapping that cuts through the rows of a group");
};

template <class M, class A>
struct Spreading<M, Even<A>> {
  using Over = Mapping<A>;
  using Whole = M;
  using Part = decltype(renumbered(M{}, AxisList<A>{}));
  static constexpr bool is_even = true;
  static_assert(M::template has<A> && M::form.holds_all(M::template position<A>),
                "vcc: even<A> needs a mapping that holds all of axis A");
};

template <class Whole, class T, class M>
Sizes<Whole> whole_sizes(const Cells<T, M>& cells) {
  [[maybe_unused]] const auto size_of = [&]<class A>(A) {
    if constexpr (M::template has<A>) {
      return cells.sizes[M::template position<A>];
    } else {
      return size_over_chips(cells.owner.get(), A::name);
    }
  };
  return [&]<class... Axes>(AxisList<Axes...>) { return Sizes<Whole>{size_of(Axes{})...}; }(typename Whole::Axes{});
}

// Of some of the axes of From.
template <class M, class From>
Sizes<M> sizes_among([[maybe_unused]] const Sizes<From>& sizes) {
  return [&]<class... Axes>(AxisList<Axes...>) {
    return Sizes<M>{sizes[From::template position<Axes>]...};
  }(typename M::Axes{});
}

// On each chip of the context, and if there is a `place`, at that offset of its arena.
template <class T, class M, class Chip>
Cells<T, M> spread_cells(ContextState* context, const Sizes<typename Spreading<M, Chip>::Whole>& whole,
                         const std::uint64_t* place = nullptr) {
  using Spread = Spreading<M, Chip>;
  const auto sizes = sizes_among<M, typename Spread::Whole>(whole);
  const Index count = count_cells<T, M>(sizes);
  if constexpr (std::is_same_v<Chip, Mapping<>>) {
    return dense_cells<T, M>(allocate(context, count, sizeof(T), place), sizes);
  } else {
    const auto chip_sizes = sizes_among<typename Spread::Over, typename Spread::Whole>(whole);
    Cells<T, M> cells{nullptr, sizes, {}, {}};
    Allocation memory =
        allocate_spread(context, cells.window(), {&Spread::Over::form, chip_sizes.data(), Spread::is_even}, place,
                        cells.strides.data(), cells.origins.data());
    cells.data = static_cast<T*>(memory.address);
    cells.owner = std::move(memory.buffer);
    return cells;
  }
}

// For a tensor that a kernel allocates on that chip.
template <class M, class Chip>
Sizes<M> origins_on([[maybe_unused]] Index chip, const Sizes<typename Spreading<M, Chip>::Whole>& whole) {
  using Over = typename Spreading<M, Chip>::Over;
  if constexpr (Spreading<M, Chip>::is_even)
    host_only("spread a tensor evenly; allocate this chip's part, with no Chip");
  [[maybe_unused]] const auto sizes = sizes_among<Over, typename Spreading<M, Chip>::Whole>(whole);
  Sizes<M> origins{};
  unrolled<Over::form.stride_count>([&](auto i) {
    constexpr Digit digit = Over::form.digits[i];
    constexpr std::size_t place = find_axis(M::form, Over::names[digit.axis]);
    const Index count = digit.count != dynamic ? digit.count : sizes[digit.axis] / digit.step;
    if constexpr (place != M::rank)
      if (count != 0) origins[place] += chip / value_of<digit.stride>(sizes) % count * digit.step;
  });
  return origins;
}

}  // namespace vcc::detail
