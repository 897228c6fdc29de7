// exp, exp2, exp10 and expm1: write the result as 2^n times a polynomial of a small remainder.
#pragma once

#include "math/pair.hpp"

namespace vcc::math {

// An integer n, rounded by an addition that also leaves n + Offset in the low bits, ready to be an exponent field.
template <class T, int Offset>
struct Exponent {
  static constexpr T rounder = Format<T>::rounder + Offset;

  static Exponent nearest(T x) { return {x + rounder}; }
  static Exponent nearest(T x, T factor) { return {mul_add(x, factor, rounder)}; }

  T value() const { return shifted - rounder; }
  // 2^(n + Offset - bias). A field of zero gives zero.
  T power() const { return from_bits(to_bits(shifted) << Format<T>::fraction_width); }

  T shifted;
};

// Spans two exponent fields, which reaches the subnormals and infinity with no test.
template <class T>
using WideExponent = Exponent<T, 2 * Format<T>::bias>;

// power() is 2^(n - 1), which is finite for every finite result.
template <class T>
using HalvedExponent = Exponent<T, Format<T>::bias - 1>;

template <class T>
T scale(T x, WideExponent<T> n) {
  if (vcc_math_has_scale()) return hardware_scale(x, n.value());
  const Bits<T> first = to_bits(n.shifted) >> 1 << Format<T>::fraction_width;
  return x * from_bits(first) * from_bits(to_bits(n.power()) - first);
}

// Well past underflow and overflow, and within the reach of WideExponent.
template <class T>
inline constexpr T exp_limit = per_format<T>(150, 1100);

// x - n ln(2)
template <class T>
T subtract_ln2(T x, T n) {
  return mul_add(n, -Coefficients<T>::short_ln2[1], mul_add(n, -Coefficients<T>::short_ln2[0], x));
}

// The same in one step where FMA allows, for a small n or a loose bound: the error is n / 30 ULP for a float.
template <class T>
T subtract_ln2_roughly(T x, T n) {
  return is_float<T> && vcc_math_has_fma() ? hardware_fma(n, -ln2<T>, x) : subtract_ln2(x, n);
}

// factor * (1 + r P(r))
template <class T, int Count>
T one_plus(T r, const T (&c)[Count], T factor = 1) {
  return mul_add(polynomial(r, c, factor), r, factor);
}

template <class T>
T exp(T x) {
  x = clamp(x, -exp_limit<T>, exp_limit<T>);
  const auto n = WideExponent<T>::nearest(x, log2_e<T>);
  return scale(one_plus(subtract_ln2(x, n.value()), Coefficients<T>::exp), n);
}

template <class T>
T exp2(T x) {
  x = clamp(x, -exp_limit<T> * T(1.5), exp_limit<T>);
  const auto n = WideExponent<T>::nearest(x);
  return scale(one_plus(x - n.value(), Coefficients<T>::exp2), n);
}

// Flushes to zero from just above the subnormals, so that one exponent field is enough.
template <class T>
T fast_exp(T x) {
  x = clamp(x, per_format<T>(-87.4f, -708.5), per_format<T>(89, 710));
  const auto n = HalvedExponent<T>::nearest(x, log2_e<T>);
  return one_plus(subtract_ln2_roughly(x, n.value()), Coefficients<T>::exp, T(2)) * n.power();
}

inline float fast_exp2(float x) {
  x = clamp(x, -126.0f, 128.0f);
  const auto n = HalvedExponent<float>::nearest(x);
  return one_plus(x - n.value(), Coefficients<float>::exp2, 2.0f) * n.power();
}

// exp(x) * 2^shift with little more than the final rounding, so that pow(10, 2) is exactly 100.
template <class T>
T exp_of_pair(Pair<T> x, int shift = 0) {
  const T high = clamp(x.high, -exp_limit<T>, exp_limit<T>);
  const T low = high == x.high ? x.low : 0;  // Beyond the limit it may be huge or NaN.
  auto n = WideExponent<T>::nearest(high, log2_e<T>);
  const T r_high = mul_add(n.value(), -Coefficients<T>::short_ln2[0], high);
  const T r_low = mul_add(n.value(), -Coefficients<T>::short_ln2[1], low);
  const T r = r_high + r_low;
  const Pair<T> head = ordered_sum(T(1), r_high);
  if (shift != 0) n.shifted += T(shift);
  return scale(head.high + mul_add(r * r, polynomial(r, Coefficients<T>::expm1), head.low + r_low), n);
}

template <class T>
T exp10(T x) {
  return exp_of_pair(to_pair(Coefficients<T>::ln10) * x);
}

template <class T>
T expm1_near_zero(T r) {
  return mul_add(r * r, polynomial(r, Coefficients<T>::expm1), r);
}

// For |x| up to about 40, where nothing overflows. Drops the sign of a zero.
template <class T>
T expm1_moderate(T x) {
  const auto n = Exponent<T, Format<T>::bias>::nearest(x, log2_e<T>);
  return mul_add(n.power(), expm1_near_zero(subtract_ln2_roughly(x, n.value())), n.power() - 1);
}

template <class T>
T expm1(T x) {
  const T bounded = clamp(x, T(-40), per_format<T>(89, 710));
  const auto n = HalvedExponent<T>::nearest(bounded, log2_e<T>);
  const T half = mul_add(n.power(), expm1_near_zero(subtract_ln2(bounded, n.value())), n.power() - T(0.5));
  const T result = half + half;
  return abs(x) < Format<T>::epsilon / 2 ? x : result;
}

}  // namespace vcc::math
