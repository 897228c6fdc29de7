// fma, correctly rounded also where the device has no such instruction.
#pragma once

#include "math/decomposition.hpp"
#include "math/pair.hpp"

namespace vcc::math {

// In two's complement. No vector unit has the built-in type.
struct Int128 {
  uint64_t high;
  uint64_t low;
};

inline Int128 operator+(Int128 a, Int128 b) {
  const uint64_t low = a.low + b.low;
  return {a.high + b.high + (low < a.low ? 1 : 0), low};
}

inline Int128 negate_if(bool condition, Int128 a) { return condition ? Int128{~a.high, ~a.low} + Int128{0, 1} : a; }

// For factors below 2^63, whose middle terms cannot carry.
inline Int128 multiply(uint64_t a, uint64_t b) {
  const uint64_t middle = (a >> 32) * (b & UINT32_MAX) + (a & UINT32_MAX) * (b >> 32);
  return Int128{(a >> 32) * (b >> 32), (a & UINT32_MAX) * (b & UINT32_MAX)} + Int128{middle >> 32, middle << 32};
}

// For a >= 0. The lowest bit records whether anything was shifted out, which is all that rounding needs to know.
inline Int128 shift_right_sticky(Int128 a, int count) {
  count = at_most(count, 127);
  if (count >= 64) a = {0, a.high | (a.low != 0 ? 1 : 0)};
  count &= 63;
  const uint64_t lost = a.low << 1 << (63 - count);
  return {a.high >> count, (a.high << 1 << (63 - count)) | (a.low >> count) | (lost != 0 ? 1 : 0)};
}

// The double nearest to magnitude * 2^exponent, for a nonzero magnitude.
inline double round_to_double(Int128 magnitude, int exponent) {
  constexpr int lowest_place = -1074;
  const int leading = magnitude.high != 0 ? 127 - __builtin_clzll(magnitude.high) : 63 - __builtin_clzll(magnitude.low);
  const int last_place = at_least(exponent + leading - 52, lowest_place);
  if (last_place > 1023 - 52) return infinity<double>;
  const int excess = last_place - exponent - 2;  // Two more bits decide the rounding.
  const uint64_t kept = excess >= 0 ? shift_right_sticky(magnitude, excess).low : magnitude.low << -excess;
  const uint64_t mantissa = (kept + 1 + (kept >> 2 & 1)) >> 2;
  // The leading bit, and a carry out of the mantissa, raise the exponent field.
  return from_bits((static_cast<uint64_t>(last_place - lowest_place) << 52) + mantissa);
}

inline double software_fma(double x, double y, double z) {
  if (!is_finite_nonzero(x) || !is_finite_nonzero(y)) return x * y + z;
  if (!is_finite_nonzero(z)) return z == 0 ? x * y : z;

  // Both terms get their units at bit 124. The zeros below keep an alignment exact whenever the terms can cancel.
  const auto integer = [](Decomposed<double> parts) { return (to_bits(parts.mantissa) << 12 >> 2) | 1ULL << 62; };
  const Decomposed<double> a = decompose(x);
  const Decomposed<double> b = decompose(y);
  const Decomposed<double> c = decompose(z);
  const int exponent = at_least(a.exponent + b.exponent, c.exponent);
  const Int128 product = shift_right_sticky(multiply(integer(a), integer(b)), exponent - a.exponent - b.exponent);
  const Int128 addend = shift_right_sticky({integer(c) >> 2, 0}, exponent - c.exponent);
  const Int128 sum = negate_if(sign_bit(x) != sign_bit(y), product) + negate_if(sign_bit(z), addend);
  if ((sum.high | sum.low) == 0) return 0;
  const bool negative = sum.high >> 63 != 0;
  const double magnitude = round_to_double(negate_if(negative, sum), exponent - 124);
  return negative ? -magnitude : magnitude;
}

// The product is exact in a double. Rounding the sum to odd keeps the second rounding from meeting a false tie.
inline float software_fma(float x, float y, float z) {
  const Pair<double> sum = exact_sum(double{x} * y, double{z});
  const uint64_t toward_zero = to_bits(sum.high) - (sign_bit(sum.high) != sign_bit(sum.low) ? 1 : 0);
  return static_cast<float>(abs(sum.low) > 0 ? from_bits(toward_zero | 1) : sum.high);
}

template <class T>
T fma(T x, T y, T z) {
  return vcc_math_has_fma() ? hardware_fma(x, y, z) : software_fma(x, y, z);
}

}  // namespace vcc::math
