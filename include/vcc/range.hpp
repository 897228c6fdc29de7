// The indices of a parallel loop, where they do not begin at 0.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <concepts>

namespace vcc {

// From `begin` up to, but not including, `end`. It is empty unless `end` is the greater.
struct Range {
  Index begin = 0;
  Index end = 0;

  constexpr Range() = default;
  constexpr Range(std::convertible_to<Index> auto first, std::convertible_to<Index> auto past_last)
      : begin(static_cast<Index>(first)), end(static_cast<Index>(past_last)) {}

  constexpr Index size() const { return end > begin ? end - begin : 0; }
};

namespace detail {

// A number n stands for Range{0, n}.
template <class T>
concept Count = std::same_as<std::remove_cvref_t<T>, Range> || std::convertible_to<T, Index>;

constexpr Range range_of(Range range) { return range; }
constexpr Range range_of(std::convertible_to<Index> auto count) { return {0, count}; }

// As a region takes it. Without a clamp, a loop's count stays linear in the arguments.
constexpr Index count_of(Range range) { return range.end - range.begin; }

}  // namespace detail
}  // namespace vcc
