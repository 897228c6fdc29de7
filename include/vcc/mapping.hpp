// Mappings say which coordinates each cell of a buffer holds: in `m<Row, Col>`, Col varies fastest, and
// `m<Row / 8, Col, Row % 8>` interleaves eight rows at a time. docs/mappings.md has the algebra.
#pragma once

#include <vcc/axis.hpp>
#include <vcc/detail/equivalence.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace vcc {

// Terms as types.

template <Index N>
struct Repeat {};
template <class Left, class Right>
struct Group {};
template <detail::Op How, class Term, Index N>
struct Cut {};

namespace detail {

// Terms as the values that `m<...>` takes, since an operator cannot make a type of its argument.

template <class Left, class Right>
struct GroupValue {
  Left left;
  Right right;
};
template <Op How, class Term>
struct CutValue {
  static constexpr Op how = How;
  Term term;
  Index n;
};

template <class T>
inline constexpr bool is_term = is_axis<T>;
template <class Left, class Right>
inline constexpr bool is_term<GroupValue<Left, Right>> = true;
template <Op How, class Term>
inline constexpr bool is_term<CutValue<How, Term>> = true;

template <class T>
concept Term = is_term<T>;
template <class T>
concept Operand = is_term<T> || std::is_integral_v<T>;

template <class... Axes>
struct AxisList {
  static constexpr std::size_t rank = sizeof...(Axes);
  static constexpr std::array<Index, rank> sizes{Axes::size...};
  static constexpr std::array<const char*, rank> names{Axes::name...};

  template <class A>
  static constexpr bool has = (same_axis<A, Axes> || ...);

  // Where A stands, or `rank` if it is absent.
  template <class A>
  static constexpr std::size_t position = [] {
    std::size_t before = 0;
    (void)((same_axis<A, Axes> || (++before, false)) || ...);
    return before;
  }();

  static constexpr bool has_distinct_names = [] {
    [[maybe_unused]] std::size_t place = 0;
    return ((position<Axes> == place++) && ...);
  }();
};

// The list, and after it the axes of the terms that it does not have yet.
template <class List, class... Terms>
struct WithAxes {
  using Type = List;
};
template <class... Axes, AnyAxis A, class... Rest>
struct WithAxes<AxisList<Axes...>, A, Rest...>
    : WithAxes<std::conditional_t<(std::is_same_v<A, Axes> || ...), AxisList<Axes...>, AxisList<Axes..., A>>, Rest...> {
};
template <class List, Index N, class... Rest>
struct WithAxes<List, Repeat<N>, Rest...> : WithAxes<List, Rest...> {};
template <class List, class Left, class Right, class... Rest>
struct WithAxes<List, Group<Left, Right>, Rest...> : WithAxes<List, Left, Right, Rest...> {};
template <class List, Op How, class Inner, Index N, class... Rest>
struct WithAxes<List, Cut<How, Inner, N>, Rest...> : WithAxes<List, Inner, Rest...> {};

template <class... Terms>
using AxesOf = typename WithAxes<AxisList<>, Terms...>::Type;

template <class Axes>
struct FormulaWriter {
  Formula formula;
  std::size_t leaves = 0;
  std::size_t cuts = 0;

  constexpr bool has_room() const { return leaves <= most_terms && cuts <= most_terms; }
  constexpr void add(Op op, Index n = 0) {
    if (has_room()) formula.add(op, n);
  }

  template <AnyAxis A>
  constexpr void write(A) {
    constexpr std::size_t place = Axes::template position<A>;
    ++leaves;
    add(Op::Axis, place);
    if constexpr (place < most_terms) {
      formula.names[place] = A::name;
      formula.fixed_sizes[place] = A::size;
    }
  }
  template <Index N>
  constexpr void write(Repeat<N>) {
    ++leaves;
    add(Op::Number, N);
  }
  template <class Left, class Right>
  constexpr void write(Group<Left, Right>) {
    write(Left{});
    write(Right{});
    add(Op::Group);
  }
  template <Op How, class Inner, Index N>
  constexpr void write(Cut<How, Inner, N>) {
    write(Inner{});
    ++cuts;
    add(How, N);
  }

  template <class First = Repeat<1>, class... Rest>
  constexpr Form form() {
    write(First{});
    ((write(Rest{}), add(Op::Comma)), ...);
    formula.rank = Axes::rank;
    Form result = has_room() ? normal_form(formula) : Form();
    if (!has_room()) result.flaw = Flaw::TooLarge;
    return result;
  }
};

}  // namespace detail

// What `m<...>` stands for.
template <class... Terms>
struct Mapping : detail::AxesOf<Terms...> {
  using Axes = detail::AxesOf<Terms...>;
  static constexpr detail::Form form = detail::FormulaWriter<Axes>().template form<Terms...>();

 private:
  using Flaw = detail::Flaw;
  static constexpr Flaw flaw = Axes::has_distinct_names ? form.flaw : Flaw::None;
  static_assert(Axes::has_distinct_names, "vcc: this mapping has two axes of one name, with different sizes");
  static_assert(flaw != Flaw::Overlap,
                "vcc: terms overlap: an axis appears twice in this mapping, or a part of it does");
  static_assert(flaw != Flaw::Indivisible, "vcc: in E / n and E % n, n must divide the size of E; pad(E, size) first");
  static_assert(flaw != Flaw::Grows, "vcc: in resize(E, n), n is at most the size of E; pad(E, n) makes room");
  static_assert(flaw != Flaw::Shrinks, "vcc: in pad(E, n), n is at least the size of E; resize(E, n) crops");
  static_assert(flaw != Flaw::NotPositive, "vcc: a number in a mapping must be positive");
  static_assert(flaw != Flaw::TooLarge, "vcc: a mapping has at most 16 axes and numbers, 16 cuts and 2^63 cells");
};

namespace detail {

template <Term E>
constexpr CutValue<Op::Divide, E> operator/(E term, Index n) {
  return {term, n};
}

template <Term E>
constexpr CutValue<Op::Remainder, E> operator%(E term, Index n) {
  return {term, n};
}

template <auto Value>
constexpr auto lower_term() {
  using Type = std::remove_cv_t<decltype(Value)>;
  if constexpr (is_axis<Type>) {
    return Type{};
  } else if constexpr (std::is_integral_v<Type>) {
    return Repeat<static_cast<Index>(Value)>{};
  } else if constexpr (!is_term<Type>) {
    static_assert(never<Type>,
                  "vcc: a term of a mapping is an axis, a number, or made with /, %, group, resize or pad");
    return Repeat<1>{};
  } else if constexpr (requires { Type::how; }) {
    return Cut<Type::how, decltype(lower_term<Value.term>()), Value.n>{};
  } else {
    return Group<decltype(lower_term<Value.left>()), decltype(lower_term<Value.right>())>{};
  }
}

// Unlike a Mapping, these need not be right by themselves.
template <class... Terms>
struct TermList {};

template <class... Left, class... Right>
TermList<Left..., Right...> operator+(TermList<Left...>, TermList<Right...>);

template <class... Terms>
Mapping<Terms...> as_mapping(TermList<Terms...>);

template <class T>
using UnlessOne = std::conditional_t<std::is_same_v<T, Repeat<1>>, TermList<>, TermList<T>>;

template <auto... Values>
struct Lowered {
  using Type = decltype(as_mapping((TermList<>{} + ... + UnlessOne<decltype(lower_term<Values>())>{})));
  // So that a mapping checks itself where it is written.
  using Checked = std::index_sequence<sizeof(Type)>;
};

}  // namespace detail

using detail::operator/;
using detail::operator%;

// L and R as one term: the same cells as `L, R`.
template <detail::Operand Left, detail::Operand Right>
constexpr detail::GroupValue<Left, Right> group(Left left, Right right) {
  return {left, right};
}

// The first n cells of a term.
template <detail::Operand E>
constexpr detail::CutValue<detail::Op::Resize, E> resize(E term, Index n) {
  return {term, n};
}

// A term, and padding up to n cells.
template <detail::Operand E>
constexpr detail::CutValue<detail::Op::Pad, E> pad(E term, Index n) {
  return {term, n};
}

template <auto... Terms>
using m = typename detail::Lowered<Terms...>::Type;

// Whether two mappings agree in every cell.
template <class A, class B>
inline constexpr bool equivalent = std::is_same_v<A, B> || detail::are_equivalent(A::form, B::form);

}  // namespace vcc
