// IEEE arithmetic from integer operations, rounded to nearest even, for a processor that lacks the instructions.
#pragma once

#include <stdint.h>

namespace vcc::math::soft {

template <class Real>
struct Number {
  static constexpr bool is_double = sizeof(Real) == 8;
  static constexpr int fraction_bits = is_double ? 52 : 23;
  static constexpr int least_exponent = is_double ? -1022 : -126;
  static constexpr uint64_t sign_bit = uint64_t{1} << (8 * sizeof(Real) - 1);
  static constexpr uint64_t hidden_bit = uint64_t{1} << fraction_bits;
  static constexpr uint64_t infinity = sign_bit - hidden_bit;
  static constexpr uint64_t quiet_nan = infinity | hidden_bit >> 1;

  static Real from_bits(uint64_t bits) {
    if constexpr (is_double) {
      return __builtin_bit_cast(Real, bits);
    } else {
      return __builtin_bit_cast(Real, static_cast<uint32_t>(bits));
    }
  }

  // Rounds significand * 2^exponent. The significand has three bits to spare, and its lowest stands for any below it.
  static Real rounded(uint64_t sign, uint64_t significand, int exponent) {
    const int shift = __builtin_clzll(significand) - 1;
    significand <<= shift;
    int above_least = exponent - shift + 62 - least_exponent;
    int dropped = 62 - fraction_bits;
    if (above_least < 0) {
      dropped -= above_least;
      above_least = 0;
    }
    if (dropped > 63) return from_bits(sign);
    if (above_least > 1 - 2 * least_exponent) return from_bits(sign | infinity);
    const uint64_t kept = (significand + (uint64_t{1} << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    // The hidden bit adds one to the exponent, and so does a carry out of it, up to infinity.
    return from_bits(sign | ((static_cast<uint64_t>(above_least) << fraction_bits) + kept));
  }

  explicit Number(Real value) {
    uint64_t bits = 0;
    if constexpr (is_double) {
      bits = __builtin_bit_cast(uint64_t, value);
    } else {
      bits = __builtin_bit_cast(uint32_t, value);
    }
    sign = bits & sign_bit;
    magnitude = bits ^ sign;
    const auto biased = static_cast<int>(magnitude >> fraction_bits);
    const int shift = biased != 0 || magnitude == 0 ? 0 : __builtin_clzll(magnitude) - (63 - fraction_bits);
    significand = (magnitude << shift & (hidden_bit - 1)) | hidden_bit;
    exponent = (biased != 0 ? biased - 1 : -shift) + least_exponent - fraction_bits;
  }

  bool is_zero() const { return magnitude == 0; }
  bool is_infinite() const { return magnitude == infinity; }
  bool is_nan() const { return magnitude > infinity; }
  Real quieted() const { return from_bits(sign | magnitude | quiet_nan); }

  uint64_t sign;
  uint64_t magnitude;
  // For the other numbers, the magnitude is significand * 2^exponent, with the hidden bit set.
  uint64_t significand;
  int exponent;
};

inline double multiply(double left, double right) {
  using Double = Number<double>;
  const Double a(left);
  const Double b(right);
  const uint64_t sign = a.sign ^ b.sign;
  if (a.is_nan() || b.is_nan()) return a.is_nan() ? a.quieted() : b.quieted();
  if (a.is_infinite() || b.is_infinite())
    return Double::from_bits(a.is_zero() || b.is_zero() ? Double::quiet_nan : sign | Double::infinity);
  if (a.is_zero() || b.is_zero()) return Double::from_bits(sign);

  // The product has 105 or 106 bits, of which the upper 62 are kept.
  const auto half = [](uint64_t value, int which) { return uint64_t{static_cast<uint32_t>(value >> (32 * which))}; };
  const uint64_t low = half(a.significand, 0) * half(b.significand, 0);
  const uint64_t middle =
      half(a.significand, 0) * half(b.significand, 1) + half(a.significand, 1) * half(b.significand, 0) + half(low, 1);
  const uint64_t high = half(a.significand, 1) * half(b.significand, 1);
  const uint64_t is_inexact = (half(low, 0) | (middle & 0xfff)) != 0 ? 1 : 0;
  return Double::rounded(sign, ((high << 20) + (middle >> 12)) | is_inexact, a.exponent + b.exponent + 44);
}

template <class Real>
Real divide(Real left, Real right) {
  using Form = Number<Real>;
  const Form a(left);
  const Form b(right);
  const uint64_t sign = a.sign ^ b.sign;
  if (a.is_nan() || b.is_nan()) return a.is_nan() ? a.quieted() : b.quieted();
  if ((a.is_zero() || a.is_infinite()) && a.magnitude == b.magnitude) return Form::from_bits(Form::quiet_nan);
  if (a.is_infinite() || b.is_zero()) return Form::from_bits(sign | Form::infinity);
  if (a.is_zero() || b.is_infinite()) return Form::from_bits(sign);

  constexpr int bits = Form::fraction_bits + 4;
  uint64_t quotient = 0;
  uint64_t rest = a.significand;
  for (int bit = 0; bit < bits; ++bit) {
    const bool fits = rest >= b.significand;
    quotient = 2 * quotient + (fits ? 1 : 0);
    rest = 2 * (fits ? rest - b.significand : rest);
  }
  return Form::rounded(sign, 2 * quotient + (rest != 0 ? 1 : 0), a.exponent - b.exponent - bits);
}

template <class Real>
Real square_root(Real value) {
  using Form = Number<Real>;
  const Form a(value);
  if (a.is_nan()) return a.quieted();
  if (a.sign != 0 && !a.is_zero()) return Form::from_bits(Form::quiet_nan);
  if (a.is_zero() || a.is_infinite()) return value;

  // To the top of the word, by a shift that leaves the exponent even. Each round takes two bits from there.
  const int shift = 63 - Form::fraction_bits - ((a.exponent + 63 - Form::fraction_bits) & 1);
  constexpr int bits = Form::fraction_bits + 4;
  uint64_t digits = a.significand << shift;
  uint64_t root = 0;
  uint64_t rest = 0;
  for (int bit = 0; bit < bits; ++bit, digits <<= 2) {
    rest = rest << 2 | digits >> 62;
    const bool fits = rest > 4 * root;
    rest -= fits ? 4 * root + 1 : 0;
    root = 2 * root + (fits ? 1 : 0);
  }
  return Form::rounded(0, 2 * root + (rest != 0 ? 1 : 0), (a.exponent - shift) / 2 + 31 - bits);
}

enum class Toward { Zero, Below, Above, Nearest };

template <class Real>
Real to_whole(Real value, Toward direction) {
  using Form = Number<Real>;
  const Form a(value);
  if (a.is_zero() || a.exponent >= 0) return value;
  const bool outward = direction == (a.sign != 0 ? Toward::Below : Toward::Above);
  if (-a.exponent > Form::fraction_bits) {
    const bool to_one = direction == Toward::Nearest ? a.magnitude > Form(Real{0.5}).magnitude : outward;
    return Form::from_bits(a.sign | (to_one ? Form(Real{1}).magnitude : 0));
  }
  const uint64_t fraction = (uint64_t{1} << -a.exponent) - 1;
  const uint64_t is_odd = a.significand >> -a.exponent & 1;
  const uint64_t push = direction == Toward::Nearest ? fraction / 2 + is_odd : outward ? fraction : 0;
  return Form::from_bits(a.sign | ((a.magnitude + push) & ~fraction));
}

}  // namespace vcc::math::soft
