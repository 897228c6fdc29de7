// Parallel loops and reductions. A host compiler sees plain loops; vcc's compiler sees regions.
#pragma once

#include <vcc/detail/builtins.hpp>
#include <vcc/detail/counts.hpp>
#include <vcc/detail/region.hpp>
#include <vcc/half.hpp>

#include <limits>
#include <type_traits>

namespace vcc {

// Calls `f` for each index, in any order and at the same time.
template <class F>
void parallel_for(Index n, F&& f) {
  if constexpr (detail::compiling_kernels) {
    for (const detail::Region region(1, n); region.more();) f(region.index(0));
  } else {
    for (Index i = 0; i < n; ++i) f(Index{i});
  }
}

template <class F>
void parallel_for(Index n0, Index n1, F&& f) {
  if constexpr (detail::compiling_kernels) {
    for (const detail::Region region(2, n0, n1); region.more();) f(region.index(0), region.index(1));
  } else if (n1 > 0) {
    for (Index i = 0; i < n0; ++i)
      for (Index j = 0; j < n1; ++j) f(Index{i}, Index{j});
  }
}

template <class F>
void parallel_for(Index n0, Index n1, Index n2, F&& f) {
  if constexpr (detail::compiling_kernels) {
    for (const detail::Region region(3, n0, n1, n2); region.more();)
      f(region.index(0), region.index(1), region.index(2));
  } else if (n1 > 0 && n2 > 0) {
    for (Index i = 0; i < n0; ++i)
      for (Index j = 0; j < n1; ++j)
        for (Index k = 0; k < n2; ++k) f(Index{i}, Index{j}, Index{k});
  }
}

// The same over up to six counts, any of which may be a Range.
template <class... Args>
  requires detail::GeneralCounts<3, 1, Args...>
void parallel_for(Args&&... counts_and_f) {
  const detail::LoopArguments<1, Args...> args(counts_and_f...);
  const auto ranges = args.ranges();
  auto& f = args.template other<0>();
  constexpr std::size_t rank = sizeof...(Args) - 1;
  const auto outer = detail::leading<(rank > 2 ? rank - 2 : 1)>(ranges);
  const Range last = ranges.back();
  if constexpr (rank == 1) {
    parallel_for(outer.count(), [&](Index i) { outer.call(f, i); });
  } else if constexpr (rank == 2) {
    parallel_for(outer.count(), detail::count_of(last), [&](Index i, Index j) { outer.call(f, i, last.begin + j); });
  } else {
    const Range middle = ranges[rank - 2];
    parallel_for(outer.count(), detail::count_of(middle), detail::count_of(last),
                 [&](Index i, Index j, Index k) { outer.call(f, i, middle.begin + j, last.begin + k); });
  }
}

namespace detail {

template <class F>
using ValueOf = std::remove_cvref_t<std::invoke_result_t<F&, Index>>;

template <class T>
using SumOf =
    std::conditional_t<is_half<T>, float, std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, Index, T>>;

// With `reduce(n, 0, plus, f)` over floats, the values must not be cut down to the identity's int.
template <class Identity, class Value>
using TotalOf = typename std::conditional_t<std::is_arithmetic_v<Identity> && std::is_arithmetic_v<Value>,
                                            std::common_type<Identity, Value>, std::type_identity<Identity>>::type;

template <class T>
struct Add {
  T operator()(T total, T value) const {
    if constexpr (std::is_integral_v<T>) {
      // A reordered sum may overflow on its way to a total that fits, so it has to wrap.
      using Unsigned = std::make_unsigned_t<T>;
      return static_cast<T>(static_cast<Unsigned>(total) + static_cast<Unsigned>(value));
    } else {
      return total + value;
    }
  }
};

template <class T, class Op, class F>
T fold(RegionKind kind, Index n, T total, Op&& op, F&& f) {
  if constexpr (compiling_kernels) {
    const Region region(kind, n, &total, sizeof(T), alignof(T));
    while (region.more()) {
      T& partial = *static_cast<T*>(region.partial());
      partial = static_cast<T>(op(T(partial), f(region.index(0))));
    }
    while (region.merging()) {
      T& partial = *static_cast<T*>(region.partial());
      partial = static_cast<T>(op(T(partial), T(*static_cast<const T*>(region.other()))));
    }
  } else {
    for (Index i = 0; i < n; ++i) total = static_cast<T>(op(T(total), f(Index{i})));
  }
  return total;
}

template <bool Largest, class F>
ValueOf<F> extreme(Index n, F& f) {
  using Value = ValueOf<F>;
  using T = std::conditional_t<is_half<Value>, float, Value>;
  static_assert(std::is_arithmetic_v<T>, "vcc: reduce_max and reduce_min take numbers; use reduce for other types");
  using Limits = std::numeric_limits<T>;
  constexpr T lowest = Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
  constexpr T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const auto pick = [](T kept, T value) {
    const T better = (Largest ? value > kept : value < kept) ? value : kept;
    if constexpr (std::is_floating_point_v<T>) return __builtin_isnan(value) ? value : better;
    return better;
  };
  return fold(Largest ? RegionKind::Maximum : RegionKind::Minimum, n, Largest ? lowest : highest, pick, f);
}

}  // namespace detail

// Combines f(0) ... f(n - 1) with `op`, in any order and grouping. `identity` may be folded in more than once.
template <class Identity, class Op, class F>
auto reduce(Index n, Identity identity, Op&& op, F&& f) {
  static_assert(std::is_trivially_destructible_v<Identity>, "vcc: reduce takes numbers, tuples and plain structs");
  using T = detail::TotalOf<Identity, detail::ValueOf<F>>;
  return detail::fold(detail::RegionKind::Custom, n, static_cast<T>(identity), op, f);
}

template <class F>
detail::SumOf<detail::ValueOf<F>> reduce_sum(Index n, F&& f) {
  using T = detail::SumOf<detail::ValueOf<F>>;
  return detail::fold(std::is_arithmetic_v<T> ? detail::RegionKind::Sum : detail::RegionKind::Custom, n, T{},
                      detail::Add<T>{}, f);
}

template <class F>
detail::ValueOf<F> reduce_max(Index n, F&& f) {
  return detail::extreme<true>(n, f);
}

template <class F>
detail::ValueOf<F> reduce_min(Index n, F&& f) {
  return detail::extreme<false>(n, f);
}

// Each also takes up to six counts, any of which may be a Range.

template <class... Args>
  requires detail::GeneralCounts<1, 3, Args...>
auto reduce(Args&&... counts_identity_op_and_f) {
  const detail::LoopArguments<3, Args...> args(counts_identity_op_and_f...);
  return detail::reduce_over(args.ranges(), args.template other<2>(), [&](Index n, auto f) {
    return vcc::reduce(n, args.template other<0>(), args.template other<1>(), f);
  });
}

template <class... Args>
  requires detail::GeneralCounts<1, 1, Args...>
auto reduce_sum(Args&&... counts_and_f) {
  const detail::LoopArguments<1, Args...> args(counts_and_f...);
  return detail::reduce_over(args.ranges(), args.template other<0>(),
                             [](Index n, auto f) { return vcc::reduce_sum(n, f); });
}

template <class... Args>
  requires detail::GeneralCounts<1, 1, Args...>
auto reduce_max(Args&&... counts_and_f) {
  const detail::LoopArguments<1, Args...> args(counts_and_f...);
  return detail::reduce_over(args.ranges(), args.template other<0>(),
                             [](Index n, auto f) { return vcc::reduce_max(n, f); });
}

template <class... Args>
  requires detail::GeneralCounts<1, 1, Args...>
auto reduce_min(Args&&... counts_and_f) {
  const detail::LoopArguments<1, Args...> args(counts_and_f...);
  return detail::reduce_over(args.ranges(), args.template other<0>(),
                             [](Index n, auto f) { return vcc::reduce_min(n, f); });
}

}  // namespace vcc
