// log, log2, log10 and log1p: write x as 2^exponent (1 + offset), with 1 + offset in [sqrt(1/2), sqrt(2)).
#pragma once

#include "math/pair.hpp"

namespace vcc::math {

template <class T>
struct LogArgument {
  T exponent;
  T offset;
  [[no_unique_address]] Unpacked unpacked{};
};

// Takes the bits of a positive normal number, whose exponent field may have been lowered below zero.
template <class T>
LogArgument<T> split_log_bits(Bits<T> bits) {
  using F = Format<T>;
  const Bits<T> root_half = to_bits(T(0.707106781186547524401));
  const Bits<T> above = bits - root_half;
  const T offset = from_bits((above & F::fraction_mask) + root_half) - 1;
  if constexpr (is_float<T>) {
    return {static_cast<T>(static_cast<int32_t>(above) >> F::fraction_width), offset};
  } else {
    // AVX2 can neither shift a signed 64-bit integer nor convert one.
    const Bits<T> biased = (above >> F::fraction_width) ^ (to_bits(F::rounder) + 2048);
    return {from_bits(biased) - (F::rounder + 2048), offset};
  }
}

// Where the logarithm is not finite, the exponent is that result, and it passes through the caller's arithmetic.
template <class T>
LogArgument<T> split_log(T x) {
  using F = Format<T>;
  auto [exponent, offset, _] = split_log_bits<T>(to_bits(x));
  if (!is_positive_normal(x)) [[unlikely]] {
    const auto tiny = split_log_bits<T>(to_bits(x / F::epsilon) - (Bits<T>{F::fraction_width} << F::fraction_width));
    offset = tiny.offset;
    exponent = x < F::min_normal ? tiny.exponent : x;
    exponent = x < 0 ? not_a_number<T> : exponent;
    exponent = x == 0 ? -infinity<T> : exponent;
  }
  return {exponent, offset};
}

// log(1 + f) within 1 ULP, as 2 atanh(s) with s = f / (2 + f). Since 2 s = f - s f, the leading term is exact.
template <class T>
T log1p_near_zero(T f) {
  const T s = f / (2 + f);
  const T square = s * s;
  return mul_add(s, mul_add(square, polynomial(square, Coefficients<T>::atanh), -f), f);
}

template <class T>
T log_of(LogArgument<T> x) {
  if constexpr (is_float<T>) {
    // For a float, four more terms are cheaper than a division.
    const T f = x.offset;
    return mul_add(f * f, polynomial(f, Coefficients<T>::log), mul_add(x.exponent, ln2<T>, f));
  } else {
    return mul_add(x.exponent, ln2<T>, log1p_near_zero(x.offset));
  }
}

template <class T>
T log(T x) {
  return log_of(split_log(x));
}

template <class T>
T fast_log(T x) {
  return log_of(split_log_bits<T>(to_bits(x)));
}

template <class T>
T log2_of(LogArgument<T> x) {
  if constexpr (is_float<T>) {
    return mul_add(x.offset, polynomial(x.offset, Coefficients<T>::log2), x.exponent);
  } else {
    return mul_add(log1p_near_zero(x.offset), log2_e<T>, x.exponent);
  }
}

template <class T>
T log2(T x) {
  return log2_of(split_log(x));
}

inline float fast_log2(float x) { return log2_of(split_log_bits<float>(to_bits(x))); }

// The logarithm with about ten more bits, which is what pow loses. Meaningless unless the exponent is finite.
template <class T>
Pair<T> log_as_pair(LogArgument<T> x) {
  using C = Coefficients<T>;
  const Pair<T> s = Pair<T>{x.offset, T(-0.0)} / ordered_sum(T(2), x.offset);  // Adding -0 folds away; +0 does not.
  const Pair<T> square = wide_product(s.high, s.high);
  const T z = square.high;
  const Pair<T> series = ordered_sum(C::two_thirds[0], mul_add(z, polynomial(z, C::atanh_pair), C::two_thirds[1]));
  const Pair<T> tail = square * s.high * series;
  const Pair<T> head = ordered_sum(x.exponent * C::short_ln2[0], 2 * s.high);
  const Pair<T> sum = ordered_sum(head.high, tail.high);
  const T slope = mul_add(z, mul_add(z, T(2), T(2)), T(2));  // Of 2 atanh, which carries s.low into the result.
  const T low = mul_add(s.low, slope, mul_add(x.exponent, C::short_ln2[1], tail.low));
  return {sum.high, low + (head.low + sum.low)};
}

// Pays for a pair so that powers of ten give integers, which floor(log10(x)) relies on.
template <class T>
T log10(T x) {
  const LogArgument<T> split = split_log(x);
  const T result = collapse(log_as_pair(split) * to_pair(Coefficients<T>::log10_e));
  return is_finite(split.exponent) ? result : split.exponent;
}

template <class T>
T log1p(T x) {
  const T sum = 1 + x;
  const auto [exponent, f, _] = split_log(sum);
  const T lost = (x - (sum - 1)) / sum;
  const T correction = is_finite(exponent) ? lost : 0;
  // An x that needs no scaling is its own offset, with none of its digits lost.
  const T near_zero = log1p_near_zero(exponent == 0 ? x : f);
  const T result = mul_add(exponent, ln2<T>, near_zero + correction);
  return copysign(exponent == 0 ? near_zero : result, x);
}

}  // namespace vcc::math
