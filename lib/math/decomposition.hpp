// The exact functions that take a number apart, scale it, round it or step it.
#pragma once

#include "math/support.hpp"

namespace vcc::math {

template <class T>
struct Decomposed {
  T mantissa;  // In [1, 2).
  int exponent;
  [[no_unique_address]] Unpacked unpacked{};
};

template <class T>
bool is_finite_nonzero(T x) {
  return x != 0 && is_finite(x);
}

// Of |x|, which is finite and nonzero.
template <class T>
Decomposed<T> decompose(T x) {
  using F = Format<T>;
  const bool subnormal = abs(x) < F::min_normal;
  const Bits<T> bits = to_bits(abs(x) * (subnormal ? 1 / F::epsilon : 1));
  return {from_bits((bits & F::fraction_mask) | to_bits(T(1))),
          static_cast<int>(bits >> F::fraction_width) - F::bias - (subnormal ? F::fraction_width : 0)};
}

template <class T>
T frexp(T x, int* exponent) {
  const Decomposed<T> parts = decompose(x);
  *exponent = is_finite_nonzero(x) ? parts.exponent + 1 : 0;
  return is_finite_nonzero(x) ? copysign(parts.mantissa / 2, x) : x;
}

template <class T>
T logb(T x) {
  const T special = x == 0 ? -infinity<T> : abs(x);
  return is_finite_nonzero(x) ? static_cast<T>(decompose(x).exponent) : special;
}

// FP_ILOGB0 and FP_ILOGBNAN are x86-64's on every device.
template <class T>
int ilogb(T x) {
  const int special = abs(x) == infinity<T> ? INT32_MAX : INT32_MIN;
  return is_finite_nonzero(x) ? decompose(x).exponent : special;
}

template <class T, class Integer>
T ldexp(T x, Integer n) {
  constexpr int reach = 2 * (Format<T>::bias - 1);
  const Decomposed<T> parts = decompose(x);
  const int total = clamp(parts.exponent + static_cast<int>(clamp<Integer>(n, -4096, 4096)), -reach, reach);
  // The first product is exact, so a subnormal result is rounded once.
  const T result = parts.mantissa * power_of_two<T>(total >> 1) * power_of_two<T>(total - (total >> 1));
  return is_finite_nonzero(x) ? copysign(result, x) : x;
}

template <class T>
T modf(T x, T* whole) {
  *whole = trunc(x);
  return copysign(x == trunc(x) ? 0 : x - trunc(x), x);
}

// Adding exactly 1/2 would carry the number just below it up to 1.
template <class T>
T round(T x) {
  return trunc(x + copysign(T(0.5) - Format<T>::epsilon / 4, x));
}

// Out of range gives the lowest integer, as x86 does: a bare conversion would be undefined.
template <class Integer, class T>
Integer to_integer(T whole) {
  constexpr T limit = sizeof(Integer) == 8 ? T(0x1p63) : T(0x1p31);
  return static_cast<Integer>(abs(whole) < limit ? whole : -limit);
}

template <class T>
T fdim(T x, T y) {
  return x <= y ? 0 : x - y;
}

template <class T>
T nextafter(T x, T y) {
  const T stepped = from_bits((x < y) == (x > 0) ? to_bits(x) + 1 : to_bits(x) - 1);
  const T moved = x == 0 ? copysign(from_bits(Bits<T>{1}), y) : stepped;
  const T result = x == y ? y : moved;
  return is_nan(x) || is_nan(y) ? not_a_number<T> : result;
}

}  // namespace vcc::math
