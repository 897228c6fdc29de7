// Named axes: `inline constexpr vcc::Axis<"Row"> Row;` or, with a fixed size, `vcc::Axis<"Col", 512>`.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace vcc {

// The size of an axis that gets its size at run time.
inline constexpr Index dynamic = -1;

template <std::size_t Length>
struct AxisName {
  char text[Length]{};

  constexpr AxisName(const char (&literal)[Length]) {
    for (std::size_t i = 0; i < Length; ++i) text[i] = literal[i];
  }
};

// A size for axis A, written `Row(64)`.
template <class A>
struct Extent {
  Index size;
};

// The distance in cells between neighbours along axis A, written `Row.stride(80)`.
template <class A>
struct Stride {
  Index cells;
};

template <AxisName Name, Index Size = dynamic>
struct Axis {
  static_assert(Size >= 0 || Size == dynamic, "vcc: an axis cannot have a negative size");

  static constexpr const char* name = Name.text;
  static constexpr Index size = Size;
  using Dynamic = Axis<Name>;

  constexpr Extent<Axis> operator()(Index count) const { return {count}; }
  constexpr Stride<Axis> stride(Index cells) const { return {cells}; }
};

namespace detail {

template <class T>
inline constexpr bool is_axis = false;
template <AxisName Name, Index Size>
inline constexpr bool is_axis<Axis<Name, Size>> = true;

// An axis is known by its name, so a slice of a fixed axis is still that axis.
template <class A, class B>
inline constexpr bool same_axis = std::is_same_v<typename A::Dynamic, typename B::Dynamic>;

}  // namespace detail

template <class T>
concept AnyAxis = detail::is_axis<T>;

}  // namespace vcc
