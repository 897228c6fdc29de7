// Updates that iterations of a parallel loop may make to one cell. Each is relaxed, and returns the old value.
#pragma once

#include <vcc/detail/builtins.hpp>
#include <vcc/half.hpp>

#include <cstdint>
#include <type_traits>

namespace vcc {
namespace detail {

enum class Update { Add, Minimum, Maximum };

// A minimum or maximum passes over NaN, as std::fmin and std::fmax do.
template <Update Kind, class T>
T updated(T old, T value) {
  if constexpr (Kind == Update::Add && std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(old) + static_cast<std::make_unsigned_t<T>>(value));
  } else if constexpr (Kind == Update::Add) {
    return static_cast<T>(old + value);
  } else {
    if constexpr (!std::is_integral_v<T>) {
      if (__builtin_isnan(+old)) return value;
    }
    return (Kind == Update::Minimum ? value < old : value > old) ? value : old;
  }
}

template <Update Kind, class T>
T update(T& cell, T value) {
  static_assert(Scalar<T> && !std::is_same_v<T, bool>, "vcc: an atomic update needs a writable number");
#ifdef __VCC__
  if constexpr (is_half<T>) {
    T old;
    __atomic_load(&cell, &old, __ATOMIC_RELAXED);
    T wanted = updated<Kind>(old, value);
    while (!__atomic_compare_exchange(&cell, &old, &wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      wanted = updated<Kind>(old, value);
    return old;
  } else if constexpr (Kind == Update::Add) {
    return __atomic_fetch_add(&cell, value, __ATOMIC_RELAXED);
  } else if constexpr (Kind == Update::Minimum) {
    return __atomic_fetch_min(&cell, value, __ATOMIC_RELAXED);
  } else {
    return __atomic_fetch_max(&cell, value, __ATOMIC_RELAXED);
  }
#else
  // An original body runs its loops on one thread.
  const T old = cell;
  cell = updated<Kind>(old, value);
  return old;
#endif
}

}  // namespace detail

template <class T>
T atomic_add(T& cell, std::type_identity_t<T> value) {
  return detail::update<detail::Update::Add>(cell, value);
}

template <class T>
T atomic_min(T& cell, std::type_identity_t<T> value) {
  return detail::update<detail::Update::Minimum>(cell, value);
}

template <class T>
T atomic_max(T& cell, std::type_identity_t<T> value) {
  return detail::update<detail::Update::Maximum>(cell, value);
}

}  // namespace vcc
