// The hyperbolic functions and their inverses, in forms that do not cancel near zero.
#pragma once

#include "math/exponential.hpp"
#include "math/logarithm.hpp"

namespace vcc::math {

// Beyond this, exp(-x) is lost beside exp(x).
template <class T>
inline constexpr T hyperbolic_limit = per_format<T>(10, 20);

// Beyond this, 1 is lost beside x^2.
template <class T>
inline constexpr T inverse_hyperbolic_limit = per_format<T>(0x1p13f, 0x1p28);

// exp(x) / 2, which is finite a little further than exp(x).
template <class T>
T half_exp(T x) {
  return exp_of_pair(Pair<T>{x}, -1);
}

template <class T>
T sinh(T x) {
  const T a = abs(x);
  if (a > hyperbolic_limit<T>) [[unlikely]] {
    return copysign(half_exp(a), x);
  }
  const T t = expm1_moderate(a);
  return copysign(T(0.5) * (t + t / (t + 1)), x);
}

template <class T>
T cosh(T x) {
  const T half = half_exp(abs(x));
  return half + T(0.25) / half;
}

template <class T>
T tanh(T x) {
  const T a = at_most(abs(x), hyperbolic_limit<T>);
  const T t = expm1_moderate(a + a);
  return copysign(t / (t + 2), x);
}

inline float fast_tanh(float x) {
  using C = Coefficients<float>;
  x = clamp(x, -8.125f, 8.125f);  // Where the fit is above 1, so that it saturates exactly.
  const float square = x * x;
  return clamp(x * polynomial(square, C::fast_tanh) / polynomial(square, C::fast_tanh_denominator), -1.0f, 1.0f);
}

template <class T>
T asinh(T x) {
  const T a = abs(x);
  if (a > inverse_hyperbolic_limit<T>) [[unlikely]] {
    return copysign(log(a) + ln2<T>, x);
  }
  return copysign(log1p(mul_add(a, a / (1 + sqrt(mul_add(a, a, T(1)))), a)), x);
}

template <class T>
T acosh(T x) {
  if (x < 1 || x > inverse_hyperbolic_limit<T>) [[unlikely]] {
    return x < 1 ? not_a_number<T> : log(x) + ln2<T>;
  }
  const T t = x - 1;
  return log1p(t + sqrt(mul_add(t, t, t + t)));
}

template <class T>
T atanh(T x) {
  const T a = abs(x);
  const T result = T(0.5) * log1p(2 * mul_add(a, a / (1 - a), a));
  return a > 1 ? not_a_number<T> : copysign(result, x);
}

}  // namespace vcc::math
