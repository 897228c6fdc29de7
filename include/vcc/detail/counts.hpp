// Loops over several counts or ranges, in terms of the regions that there are: loops of three indices, and reductions
// of one. The leading indices share the first of those.
#pragma once

#include <vcc/range.hpp>

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

namespace vcc::detail {

inline constexpr std::size_t most_counts = 6;

// The arguments of a loop: its counts, and then `Others` more.
template <std::size_t Others, class... Args>
class LoopArguments {
 public:
  static constexpr std::size_t rank = sizeof...(Args) > Others ? sizeof...(Args) - Others : 0;

  explicit LoopArguments(Args&... args) : args_(args...) {}

  std::array<Range, rank> ranges() const {
    static_assert(rank <= most_counts, "vcc: a parallel loop or a reduction takes at most six counts");
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      return std::array<Range, rank>{range_of(std::get<Is>(args_))...};
    }(std::make_index_sequence<rank>{});
  }

  template <std::size_t Place>
  auto& other() const {
    return std::get<rank + Place>(args_);
  }

 private:
  std::tuple<Args&...> args_;
};

// Whether they begin with counts that the overloads for up to `PlainRank` numbers do not take.
template <std::size_t PlainRank, std::size_t Others, class... Args>
concept GeneralCounts = []<std::size_t... Is>(std::index_sequence<Is...>) {
  using All = std::tuple<Args...>;
  return (Count<std::tuple_element_t<Is, All>> && ...) &&
         (sizeof...(Is) > PlainRank || !(std::convertible_to<std::tuple_element_t<Is, All>, Index> && ...));
}(std::make_index_sequence<LoopArguments<Others, Args...>::rank>{});

// The first `Size` of some ranges, counted as one.
template <std::size_t Size, std::size_t Rank>
class Leading {
 public:
  explicit Leading(const std::array<Range, Rank>& ranges) : ranges_(ranges) {}

  Index count() const {
    if constexpr (Size == 1) {
      return count_of(ranges_[0]);
    } else {
      return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
        return (ranges_[Is].size() * ...);
      }(std::make_index_sequence<Size>{});
    }
  }

  // Calls `f` with the indices that `position` stands for, and then `rest`.
  template <class F, class... Rest>
  decltype(auto) call(F& f, Index position, Rest... rest) const {
    const Range& last = ranges_[Size - 1];
    if constexpr (Size == 1) {
      return f(last.begin + position, Index{rest}...);
    } else {
      return Leading<Size - 1, Rank>(ranges_).call(f, position / last.size(), last.begin + position % last.size(),
                                                   rest...);
    }
  }

 private:
  const std::array<Range, Rank>& ranges_;
};

template <std::size_t Size, std::size_t Rank>
Leading<Size, Rank> leading(const std::array<Range, Rank>& ranges) {
  return Leading<Size, Rank>(ranges);
}

// `reduce(n, g)` combines g(0) to g(n - 1). The last index gets a reduction of its own.
template <std::size_t Rank, class F, class Reduce>
auto reduce_over(const std::array<Range, Rank>& ranges, F& f, Reduce reduce) {
  const auto outer = leading<(Rank > 1 ? Rank - 1 : 1)>(ranges);
  return reduce(outer.count(), [&](Index i) {
    if constexpr (Rank == 1) {
      return outer.call(f, i);
    } else {
      return reduce(count_of(ranges.back()), [&](Index j) { return outer.call(f, i, ranges.back().begin + j); });
    }
  });
}

}  // namespace vcc::detail
