// Mappings say which coordinates each cell of a buffer holds: in `m<Row, Col>`, Col varies fastest.
#pragma once

#include <vcc/axis.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace vcc {

// What `m<...>` stands for.
template <class... Axes>
struct Mapping {
  static constexpr std::size_t rank = sizeof...(Axes);
  static constexpr std::array<Index, rank> sizes{Axes::size...};
  static constexpr std::array<const char*, rank> names{Axes::name...};

  template <class A>
  static constexpr int occurrences = (0 + ... + int{detail::same_axis<A, Axes>});

  template <class A>
  static constexpr bool has = occurrences<A> != 0;

  // Where A stands, or `rank` if it is absent.
  template <class A>
  static constexpr std::size_t position = [] {
    std::size_t before = 0;
    (void)((detail::same_axis<A, Axes> || (++before, false)) || ...);
    return before;
  }();

  static_assert(((occurrences<Axes> == 1) && ...), "vcc: an axis appears twice in this mapping");
};

namespace detail {

template <class... Mappings>
struct Joined {
  using Type = Mapping<>;
};
template <class... Axes>
struct Joined<Mapping<Axes...>> {
  using Type = Mapping<Axes...>;
};
template <class... Left, class... Right, class... Rest>
struct Joined<Mapping<Left...>, Mapping<Right...>, Rest...> : Joined<Mapping<Left..., Right...>, Rest...> {};

template <auto Term>
constexpr auto lower_term() {
  using Type = std::remove_cv_t<decltype(Term)>;
  if constexpr (is_axis<Type>) {
    return Mapping<Type>{};
  } else {
    static_assert(Term == 1, "vcc: the terms of a mapping must be axes");
    return Mapping<>{};
  }
}

template <auto... Terms>
struct Lowered : Joined<decltype(lower_term<Terms>())...> {};

template <class M, class A>
struct Edited;
template <class... Axes, class A>
struct Edited<Mapping<Axes...>, A> {
  static_assert(Mapping<Axes...>::template has<A>, "vcc: this tensor has no such axis");
  using Without = typename Joined<std::conditional_t<same_axis<A, Axes>, Mapping<>, Mapping<Axes>>...>::Type;
  using Sliced = Mapping<std::conditional_t<same_axis<A, Axes>, typename Axes::Dynamic, Axes>...>;
};

// Axis A after the renamings From, To, From, To, ...
template <class A, class... Pairs>
struct RenamedAxis {
  static_assert(sizeof...(Pairs) == 0, "vcc: rename takes pairs of axes: rename(From, To, ...)");
  using Type = A;
};
template <class A, class From, class To, class... Pairs>
struct RenamedAxis<A, From, To, Pairs...> {
  using Type = std::conditional_t<same_axis<A, From>, To, typename RenamedAxis<A, Pairs...>::Type>;
};

template <class M, class... Pairs>
struct Renamed;
template <class... Axes, class... Pairs>
struct Renamed<Mapping<Axes...>, Pairs...> {
  using Type = Mapping<typename RenamedAxis<Axes, Pairs...>::Type...>;

  static constexpr bool sources_are_distinct_axes_of_mapping() {
    constexpr std::array<std::size_t, sizeof...(Pairs)> places{Mapping<Axes...>::template position<Pairs>...};
    std::array<bool, sizeof...(Axes) + 1> taken{};
    taken.back() = true;
    for (std::size_t i = 0; i < places.size(); i += 2) {
      if (taken[places[i]]) return false;
      taken[places[i]] = true;
    }
    return true;
  }
  static_assert(sources_are_distinct_axes_of_mapping(),
                "vcc: each axis to rename must be in the tensor, and named once");
};

// True when every tensor of mapping From is also one of mapping To: a fixed axis may stand for a run-time one.
template <class From, class To>
inline constexpr bool fits = false;
template <class... From, class... To>
  requires(sizeof...(From) == sizeof...(To))
inline constexpr bool fits<Mapping<From...>, Mapping<To...>> =
    ((std::is_same_v<From, To> || std::is_same_v<typename From::Dynamic, To>) && ...);

}  // namespace detail

template <auto... Terms>
using m = typename detail::Lowered<Terms...>::Type;

}  // namespace vcc
