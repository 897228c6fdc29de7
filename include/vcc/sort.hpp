// Sorting. A host compiler sees std::sort. vcc's compiler sees a radix sort, from the lowest byte: chunks count
// their digits in parallel, a prefix sum turns the counts into places, and the chunks move their cells there.
#pragma once

#include <vcc/context.hpp>
#include <vcc/scan.hpp>

#include <algorithm>
#include <bit>
#include <vector>

namespace vcc {
namespace detail {

// An unsigned number in the key's order. The two zeros are equal, and so are all NaNs, which come last.
template <Scalar T>
constexpr auto rank_of(T key) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1), all = sign | (sign - 1);
  if constexpr (std::is_integral_v<T>) {
    return (static_cast<Bits>(key) ^ (std::is_signed_v<T> ? sign : 0)) & all;
  } else {
    const auto bits_of = [](T number) -> Bits {
      return std::bit_cast<std::conditional_t<is_half<T>, std::uint16_t, Bits>>(number);
    };
    const Bits bits = bits_of(key), size = bits & ~sign;
    if (size > bits_of(std::numeric_limits<float>::infinity())) return all;
    return bits == size ? sign + size : sign - size;
  }
}

// Stands for the values of a sort that has none.
struct NoValues {
  struct Cell {};
  explicit NoValues(Index = 0) {}
  Cell operator[](Index) const { return {}; }
};

template <class Cells>
using CellOf = std::remove_cvref_t<decltype(std::declval<const Cells&>()[0])>;

template <class Keys, class Values>
struct Records {
  const Keys& keys;
  const Values& values;
};

class RadixSort {
 public:
  // A chunk is long beside its counts.
  explicit RadixSort(Index size)
      : size_(size),
        chunks_(least(divide_up(size, 4 * digits), vcc_has_many_threads() ? 16384
                                                   : size < 1 << 22       ? 16
                                                                          : 128)),
        places_(chunks_ * digits) {}

  template <class Keys, class Values>
  void run(const Keys& keys, const Values& values) const {
    using Rank = decltype(rank_of(keys[0]));
    const Rank varying = reduce(
        size_, Rank{0}, [](Rank a, Rank b) { return a | b; },
        [&, first = rank_of(keys[0])](Index i) { return rank_of(keys[i]) ^ first; });
    const Scratch<CellOf<Keys>> spare_keys(size_);
    const std::conditional_t<std::is_same_v<Values, NoValues>, NoValues, Scratch<CellOf<Values>>> spare_values(size_);
    const Records<Keys, Values> own{keys, values};
    const Records<decltype(spare_keys), decltype(spare_values)> spare{spare_keys, spare_values};
    bool is_in_spare = false;
    for (Rank rest = varying; rest != 0; is_in_spare = !is_in_spare) {
      const int shift = std::countr_zero(rest);
      is_in_spare ? sort_by_digit(spare, own, shift) : sort_by_digit(own, spare, shift);
      rest &= ~(Rank{digits - 1} << shift);
    }
    parallel_for(is_in_spare ? size_ : 0, [&](Index i) { move(spare, i, own, i); });
  }

 private:
  static constexpr Index digits = 256;

  static void move(const auto& from, Index i, const auto& to, Index place) {
    to.keys[place] = from.keys[i];
    to.values[place] = from.values[i];
  }

  void sort_by_digit(const auto& from, const auto& to, int shift) const {
    const Index length = divide_up(size_, chunks_);
    const auto for_each_digit = [&](Index chunk, auto visit) {
      for (Index i = chunk * length, end = least(i + length, size_); i < end; ++i)
        visit(i, rank_of(from.keys[i]) >> shift & (digits - 1));
    };
    parallel_for(chunks_, [&](Index chunk) {
      Index counts[digits] = {};
      for_each_digit(chunk, [&](Index, auto digit) { ++counts[digit]; });
      for (Index digit = 0; digit < digits; ++digit) places_[digit * chunks_ + chunk] = counts[digit];
    });
    prefix_sum(
        chunks_ * digits, [&](Index i) { return places_[i]; }, [&](Index i, Index before) { places_[i] = before; });
    parallel_for(chunks_, [&](Index chunk) {
      Index next[digits];
      for (Index digit = 0; digit < digits; ++digit) next[digit] = places_[digit * chunks_ + chunk];
      for_each_digit(chunk, [&](Index i, auto digit) { move(from, i, to, next[digit]++); });
    });
  }

  Index size_;
  Index chunks_;
  Scratch<Index> places_;  // for each digit, and within that for each chunk
};

template <class Keys, class Values>
void sort(const Keys& keys, const Values& values) {
  static_assert(Scalar<CellOf<Keys>>, "vcc: the keys of a sort are numbers; sort structs with sort_by_key");
  const auto size = static_cast<Index>(keys.size());
  if constexpr (compiling_kernels) {
    if (vcc_is_in_region()) vcc_refuse("call vcc::sort inside a parallel loop; std::sort works there");
    if (size > 1) RadixSort(size).run(keys, values);
  } else {
    struct Record {
      Index place;
      CellOf<Keys> key;
      CellOf<Values> value;
    };
    std::vector<Record> all;
    all.reserve(static_cast<std::size_t>(size));
    for (Index i = 0; i < size; ++i) all.push_back({i, keys[i], values[i]});
    // Clang warns of libstdc++ 12's stable_sort.
    std::ranges::sort(all, {}, [](const Record& record) { return std::pair(rank_of(record.key), record.place); });
    for (Index i = 0; const Record& record : all) {
      keys[i] = record.key;
      values[i++] = record.value;
    }
  }
}

template <class Cells>
decltype(auto) as_view(Cells& cells) {
  if constexpr (requires { cells.view(); }) {
    return cells.view();
  } else {
    return cells;
  }
}

}  // namespace detail

// Stable and ascending, with NaN last. `keys` is a view or a tensor of one axis, or a span.
template <class Keys>
void sort(Context&, Keys&& keys) {
  detail::sort(detail::as_view(keys), detail::NoValues{});
}

// Each value goes with its key.
template <class Keys, class Values>
void sort_by_key(Context&, Keys&& keys, Values&& values) {
  const auto size = static_cast<Index>(detail::as_view(keys).size());
  if (const auto other = static_cast<Index>(detail::as_view(values).size()); other != size)
    detail::fail("sort_by_key has %d keys, but %d values", "", size, other);
  detail::sort(detail::as_view(keys), detail::as_view(values));
}

}  // namespace vcc
