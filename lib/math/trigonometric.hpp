// sin, cos and tan: subtract the nearest point of a grid, then evaluate one odd polynomial.
#pragma once

#include "math/pair.hpp"

namespace vcc::math {

// Point k of each grid. The first two are the zeros of sin and of cos, so one polynomial serves both with no select.
enum class Grid {
  sine,     // k pi
  cosine,   // (k - 1/2) pi
  tangent,  // k pi / 2
};

template <class T>
struct ReducedAngle {
  T angle;
  Bits<T> odd;  // The sign bit, if k is odd.
  [[no_unique_address]] Unpacked unpacked{};
};

// A signed fraction of 31 bits, and the limbs that follow it.
inline Pair<double> sum_of_limbs(int32_t top, const uint32_t (&limbs)[6]) {
  Pair<double> sum{top * 0x1p-31};
#pragma unroll
  for (int i = 1; i < 4; ++i) sum = sum + Pair<double>{limbs[5 - i] * power_of_two<double>(-31 - 32 * i)};
  return sum;
}

// In pieces that a float holds, since some GPUs have no doubles.
inline Pair<float> sum_of_limbs(int32_t top, const uint32_t (&limbs)[3]) {
  const auto piece = [](int32_t digits, float unit) { return Pair<float>{static_cast<float>(digits) * unit}; };
  return piece(top >> 8, 0x1p-23f) + piece((top & 0xff) << 16 | static_cast<int32_t>(limbs[1] >> 16), 0x1p-47f) +
         piece(static_cast<int32_t>(limbs[1] & 0xffff), 0x1p-63f);
}

// Payne and Hanek's method: x / pi modulo 2 needs only the 96 or 192 digits of 1 / pi that line up with x.
template <Grid grid, class T>
ReducedAngle<T> reduce_huge_angle(T x) {
  using F = Format<T>;
  constexpr int limb_count = 3 * F::width / 32;
  const Bits<T> bits = to_bits(abs(x));
  const uint64_t mantissa = (bits & F::fraction_mask) | (F::fraction_mask + 1);
  const int exponent = static_cast<int>(bits >> F::fraction_width) - F::bias - F::fraction_width;
  // The lower bound keeps the idle lanes of a vector inside the table.
  const int first_digit = at_least(exponent + 63 + (grid == Grid::tangent ? 1 : 0), 0);

  // The product has one bit before the point. Limbs run from the least significant.
  uint32_t limbs[limb_count];
  uint64_t carry = 0;
#pragma unroll
  for (int i = 0; i < limb_count; ++i) {
    const int word = (first_digit >> 5) + limb_count - 1 - i;
    const uint64_t window = uint64_t{inverse_pi_words[word]} << 32 | inverse_pi_words[word + 1];
    const uint64_t digits = window << (first_digit & 31) >> 32;
    const uint64_t low = digits * (mantissa & UINT32_MAX) + (carry & UINT32_MAX);
    limbs[i] = static_cast<uint32_t>(low);
    carry = digits * (mantissa >> 32) + (low >> 32) + (carry >> 32);
  }

  constexpr uint32_t half = 1U << 30;
  const uint32_t top = limbs[limb_count - 1] + (grid == Grid::cosine ? half : 0);
  const Pair<T> turns = sum_of_limbs(static_cast<int32_t>(top << 1) >> 1, limbs);
  T angle = collapse(turns * to_pair(Coefficients<T>::pi)) * T(grid == Grid::tangent ? 0.5 : 1);
  if (grid != Grid::cosine && x < 0) angle = -angle;
  return {is_finite(x) ? angle : not_a_number<T>, Bits<T>{(top + half) >> 31} << (F::width - 1)};
}

// Cody and Waite's method. Every part of pi is positive, which keeps the sign of a zero.
template <class T, int Count>
T subtract_pi(T x, T n, const T (&parts)[Count], T factor) {
#pragma unroll
  for (const T part : parts) x = mul_add(n, -part * factor, x);
  return x;
}

template <Grid grid, class T>
ReducedAngle<T> reduce_angle(T x) {
  using C = Coefficients<T>;
  constexpr T rounder = Format<T>::rounder;
  constexpr T spacing = grid == Grid::tangent ? 0.5 : 1;
  constexpr T inverse = T(0.318309886183790671538) / spacing;
  const T shifted = grid == Grid::cosine ? mul_add(x, inverse, T(0.5)) + rounder : mul_add(x, inverse, rounder);
  const T n = (shifted - rounder) - (grid == Grid::cosine ? T(0.5) : 0);
  const bool fused = vcc_math_has_fma();
  ReducedAngle<T> reduced{fused ? subtract_pi(x, n, C::pi, spacing) : subtract_pi(x, n, C::short_pi, spacing),
                          to_bits(shifted) << (Format<T>::width - 1)};
  if (abs(x) > (fused ? per_format<T>(0x1p17f, 0x1p30) : per_format<T>(0x1p9f, 0x1p21))) [[unlikely]]
    reduced = reduce_huge_angle<grid>(x);
  return reduced;
}

// May pass 1 by an ULP.
template <Grid grid, class T>
T wave(T x) {
  const auto [angle, odd, _] = reduce_angle<grid>(x);
  const T square = angle * angle;
  return from_bits(to_bits(angle) ^ odd) * mul_add(square, polynomial(square, Coefficients<T>::sin), T(1));
}

template <class T>
T fast_sin(T x) {
  return wave<Grid::sine>(x);
}

template <class T>
T fast_cos(T x) {
  return wave<Grid::cosine>(x);
}

// The clamp keeps acos(cos(x)) and sqrt(1 - sin(x)^2) from being NaN.
template <class T>
T sin(T x) {
  return clamp(fast_sin(x), T(-1), T(1));
}

template <class T>
T cos(T x) {
  return clamp(fast_cos(x), T(-1), T(1));
}

template <class T>
T tan(T x) {
  const auto [angle, odd, _] = reduce_angle<Grid::tangent>(x);
  const T tangent = odd_polynomial(angle, angle * angle, Coefficients<T>::tan);
  const T cotangent = -1 / tangent;
  return odd != 0 ? cotangent : tangent;
}

}  // namespace vcc::math
