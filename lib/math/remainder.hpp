// fmod, remainder and remquo, by exact long division in floating point: vectors cannot divide integers.
#pragma once

#include "math/decomposition.hpp"
#include "math/pair.hpp"

namespace vcc::math {

template <class T>
struct Division {
  T remainder;
  uint32_t quotient;  // Its low bits.
  [[no_unique_address]] Unpacked unpacked{};
};

// Of |x| by |y|, rounding the quotient down.
template <class T>
Division<T> divide_magnitudes(T x, T y) {
  if (!is_finite(x) || y == 0 || is_nan(y)) [[unlikely]] {
    return {not_a_number<T>, 0};
  }
  if (abs(x) < abs(y)) return {abs(x), 0};

  // A digit this short, times half of the divisor, is exact.
  constexpr int digit_width = Format<T>::fraction_width / 2 - 2;
  const Decomposed<T> dividend = decompose(x);
  const Decomposed<T> divisor = decompose(y);
  const Pair<T> divisor_halves = halves(divisor.mantissa);
  T rest = dividend.mantissa;
  uint32_t quotient = 0;
  int places = dividend.exponent - divisor.exponent;
  do {
    const int step = at_most(places, digit_width);
    rest *= power_of_two<T>(step);
    const T digit = trunc(rest / divisor.mantissa);
    rest = mul_add(-digit, divisor_halves.low, mul_add(-digit, divisor_halves.high, rest));
    const bool overshot = rest < 0;  // The division rounded up to an integer.
    rest += overshot ? divisor.mantissa : 0;
    quotient = (quotient << step) + static_cast<uint32_t>(static_cast<int>(digit) - (overshot ? 1 : 0));
    places -= step;
  } while (places > 0);
  return {ldexp(rest, divisor.exponent), quotient};
}

template <class T>
T fmod(T x, T y) {
  return copysign(divide_magnitudes(x, y).remainder, x);
}

template <class T>
T remquo(T x, T y, int* quotient) {
  const Division<T> down = divide_magnitudes(x, y);
  const T gap = abs(y) - down.remainder;
  const bool up = gap < down.remainder || (gap == down.remainder && (down.quotient & 1) != 0);
  const int magnitude = static_cast<int>((down.quotient + (up ? 1 : 0)) & INT32_MAX);
  *quotient = sign_bit(x) == sign_bit(y) ? magnitude : -magnitude;
  const T rest = up ? -gap : down.remainder;
  return sign_bit(x) ? -rest : rest;
}

template <class T>
T remainder(T x, T y) {
  int quotient = 0;
  return remquo(x, y, &quotient);
}

}  // namespace vcc::math
