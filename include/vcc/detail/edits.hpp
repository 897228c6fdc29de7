// The mappings that slice, at and rename give.
#pragma once

#include <vcc/mapping.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace vcc::detail {

// A term after the renamings From, To, From, To, ...
template <class T, class... Pairs>
struct RenamedTerm {
  using Type = T;
};
template <AnyAxis A, class From, class To, class... Pairs>
struct RenamedTerm<A, From, To, Pairs...> {
  using Type = std::conditional_t<same_axis<A, From>, To, typename RenamedTerm<A, Pairs...>::Type>;
};
template <class Left, class Right, class... Pairs>
struct RenamedTerm<Group<Left, Right>, Pairs...> {
  using Type = Group<typename RenamedTerm<Left, Pairs...>::Type, typename RenamedTerm<Right, Pairs...>::Type>;
};
template <Op How, class Inner, Index N, class... Pairs>
struct RenamedTerm<Cut<How, Inner, N>, Pairs...> {
  using Type = Cut<How, typename RenamedTerm<Inner, Pairs...>::Type, N>;
};

template <class M, class... Pairs>
struct Renamed;
template <class... Terms, class... Pairs>
struct Renamed<Mapping<Terms...>, Pairs...> {
  using Axes = AxesOf<Terms...>;
  using Type = Mapping<typename RenamedTerm<Terms, Pairs...>::Type...>;

  static constexpr bool sources_are_distinct_axes_of_mapping() {
    constexpr std::array<std::size_t, sizeof...(Pairs)> places{Axes::template position<Pairs>...};
    std::array<bool, Axes::rank + 1> taken{};
    taken.back() = true;
    for (std::size_t i = 0; i < places.size(); i += 2) {
      if (taken[places[i]]) return false;
      taken[places[i]] = true;
    }
    return true;
  }
  static_assert(sizeof...(Pairs) % 2 == 0, "vcc: rename takes pairs of axes: rename(From, To, ...)");
  static_assert(sources_are_distinct_axes_of_mapping(),
                "vcc: each axis to rename must be in the tensor, and named once");
  static_assert(Type::rank == Axes::rank, "vcc: after this rename, two axes would have one name");
};

template <class T>
inline constexpr bool is_simple = true;
template <class Left, class Right>
inline constexpr bool is_simple<Group<Left, Right>> = false;
template <Op How, class Inner, Index N>
inline constexpr bool is_simple<Cut<How, Inner, N>> = is_simple<Inner>;

// A term that has axis A, as terms that have A alone or not at all. A view needs no padding, since it has strides.
template <class A, class T, bool Mixed = AxesOf<T>::template has<A> && !is_simple<T>>
struct Opened {
  static constexpr bool possible = !Mixed;
  using Type = TermList<T>;
};
template <class A, class Left, class Right>
struct Opened<A, Group<Left, Right>, true> {
  static constexpr bool possible = Opened<A, Left>::possible && Opened<A, Right>::possible;
  using Type = decltype(typename Opened<A, Left>::Type{} + typename Opened<A, Right>::Type{});
};
template <class A, class Inner, Index N>
struct Opened<A, Cut<Op::Pad, Inner, N>, true> : Opened<A, Inner> {};

template <class A, class... Terms>
constexpr bool can_open(Mapping<Terms...>) {
  return (Opened<A, Terms>::possible && ...);
}

// Each term of axis A becomes Replace::With<term>.
template <class A, class Replace, class... Terms>
auto replaced(TermList<Terms...>) -> decltype(as_mapping(
    (TermList<>{} + ... +
     std::conditional_t<AxesOf<Terms>::template has<A>, typename Replace::template With<Terms>, TermList<Terms>>{})));

template <class A, class Replace, class... Terms>
auto edited(Mapping<Terms...>)
    -> decltype(replaced<A, Replace>((TermList<>{} + ... + typename Opened<A, Terms>::Type{})));

struct Nothing {
  template <class>
  using With = TermList<>;
};

template <class M, class A>
using Without = decltype(edited<A, Nothing>(M{}));

template <class M, class A>
struct Sliced {
  static constexpr std::size_t place = M::template position<A>;
  static constexpr bool keeps_terms = M::form.holds_all(place);
  using Part = typename A::Dynamic;

  // Where only some coordinates are held, as in resize(A, 2), the slice numbers them anew.
  template <class T>
  using With = TermList<std::conditional_t<keeps_terms, typename RenamedTerm<T, A, Part>::Type, Part>>;
};

template <class M, class A>
using SliceOf = decltype(edited<A, Sliced<M, A>>(M{}));

}  // namespace vcc::detail
