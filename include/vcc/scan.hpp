// Scans. A host compiler sees one plain loop. vcc's compiler sees parallel loops over chunks: one for their totals, and
// one that scans each chunk from the total of those before it.
#pragma once

#include <vcc/detail/scratch.hpp>
#include <vcc/parallel.hpp>

namespace vcc {
namespace detail {

template <class T, class Op, class Value, class Store>
T scan_in_order(Range range, T total, Op& op, Value& value, Store& store) {
  for (Index i = range.begin; i < range.end; ++i) {
    const T before = total;
    total = static_cast<T>(op(T(before), value(Index{i})));
    store(Index{i}, T(before));
  }
  return total;
}

template <class T, class Op, class Value>
T fold_in_order(Range range, T total, Op& op, Value& value) {
  auto ignore = [](Index, const T&) {};
  return scan_in_order(range, total, op, value, ignore);
}

// The cut follows from the count alone, so the bits do not depend on the threads. `total_of(range)` combines a chunk.
template <bool IsOutermost, class T, class Op, class Value, class Store, class ChunkTotal>
T scan_in_chunks(Range range, T carried, Op& op, Value& value, Store& store, ChunkTotal total_of) {
  if (range.size() == 0) return carried;
  // A CPU goes in rounds, whose second loop finds the cells in the cache. A GPU wants a thread for each short chunk.
  const bool is_wide = vcc_has_many_threads();
  const Index length = is_wide ? 64 : 4096;
  const Index round = is_wide ? range.size() : least(range.size(), 256 * length);
  const Scratch<T> totals(divide_up(round, length));
  auto get = [&](Index c) { return totals[c]; };
  auto set = [&](Index c, const T& before) { totals[c] = before; };
  do {
    const Index first = range.begin, end = least(first + round, range.end), last = (end - first - 1) / length;
    const auto whole_chunk = [&](Index c) { return Range{first + c * length, first + (c + 1) * length}; };
    parallel_for(last, [&](Index c) { totals[c] = total_of(whole_chunk(c)); });

    if (!IsOutermost || !is_wide) {
      parallel_for(1, [&, carried](Index) { totals[last] = scan_in_order(Range{0, last}, carried, op, get, set); });
    } else if constexpr (IsOutermost) {
      totals[last] = scan_in_chunks<false>(Range{0, last}, carried, op, get, set, [&](Range part) {
        return fold_in_order(Range{part.begin + 1, part.end}, totals[part.begin], op, get);
      });
    }

    parallel_for(last + 1, [&](Index c) {
      const Range chunk = whole_chunk(c);
      totals[c] = scan_in_order(Range{chunk.begin, least(chunk.end, end)}, totals[c], op, value, store);
    });
    carried = totals[last];
    range.begin = end;
  } while (!is_wide && range.size() != 0);
  return carried;
}

template <class T, class Op, class Value, class Store, class ChunkTotal>
T scan(Range range, T identity, Op& op, Value& value, Store& store, [[maybe_unused]] ChunkTotal total_of) {
  static_assert(std::is_trivially_destructible_v<T>, "vcc: a scan takes numbers, tuples and plain structs");
  if constexpr (compiling_kernels)
    if (!vcc_is_in_region()) return scan_in_chunks<true>(range, identity, op, value, store, total_of);
  return scan_in_order(range, identity, op, value, store);
}

}  // namespace detail

// Calls `store(i, before)` with the combination of the values before i, and returns that of them all. `op` is
// associative, and need not commute. `value` may be called more than once, and `store(i, ...)` may overwrite what only
// `value(i)` reads.
template <class Identity, class Op, class Value, class Store>
auto exclusive_scan(detail::Count auto n, Identity identity, Op&& op, Value&& value, Store&& store) {
  using T = detail::TotalOf<Identity, detail::ValueOf<Value>>;
  const auto start = static_cast<T>(identity);
  return detail::scan(detail::range_of(n), start, op, value, store,
                      [&](Range chunk) { return detail::fold_in_order(chunk, start, op, value); });
}

// The same with addition, in the type that reduce_sum gives.
template <class Value, class Store>
detail::SumOf<detail::ValueOf<Value>> prefix_sum(detail::Count auto n, Value&& value, Store&& store) {
  using T = detail::SumOf<detail::ValueOf<Value>>;
  detail::Add<T> add;
  return detail::scan(detail::range_of(n), T{}, add, value, store,
                      [&](Range chunk) { return reduce_sum(chunk, value); });
}

}  // namespace vcc
