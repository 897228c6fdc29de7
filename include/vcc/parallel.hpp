// Parallel loops and reductions. A host compiler sees plain loops; vcc's compiler sees regions.
#pragma once

#include <vcc/detail/builtins.hpp>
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

namespace detail {

template <class F>
using ValueOf = std::remove_cvref_t<std::invoke_result_t<F&, Index>>;

template <class T>
using SumOf =
    std::conditional_t<is_half<T>, float, std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, Index, T>>;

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
  // With `reduce(n, 0, plus, f)` over floats, the values must not be cut down to the identity's int.
  using Value = detail::ValueOf<F>;
  if constexpr (std::is_arithmetic_v<Identity> && std::is_arithmetic_v<Value>) {
    using T = std::common_type_t<Identity, Value>;
    return detail::fold(detail::RegionKind::Custom, n, static_cast<T>(identity), op, f);
  } else {
    static_assert(std::is_trivially_destructible_v<Identity>, "vcc: reduce takes numbers, tuples and plain structs");
    return detail::fold(detail::RegionKind::Custom, n, identity, op, f);
  }
}

template <class F>
detail::SumOf<detail::ValueOf<F>> reduce_sum(Index n, F&& f) {
  using T = detail::SumOf<detail::ValueOf<F>>;
  const auto add = [](T total, T value) -> T {
    if constexpr (std::is_integral_v<T>) {
      // A reordered sum may overflow on its way to a total that fits, so it has to wrap.
      using Unsigned = std::make_unsigned_t<T>;
      return static_cast<T>(static_cast<Unsigned>(total) + static_cast<Unsigned>(value));
    } else {
      return total + value;
    }
  };
  return detail::fold(std::is_arithmetic_v<T> ? detail::RegionKind::Sum : detail::RegionKind::Custom, n, T{}, add, f);
}

template <class F>
detail::ValueOf<F> reduce_max(Index n, F&& f) {
  return detail::extreme<true>(n, f);
}

template <class F>
detail::ValueOf<F> reduce_min(Index n, F&& f) {
  return detail::extreme<false>(n, f);
}

}  // namespace vcc
