// Numbers held as the sum of two, for the steps whose rounding error a later step magnifies.
#pragma once

#include "math/support.hpp"

namespace vcc::math {

template <class T>
struct Pair {
  T high;
  T low = 0;
  [[no_unique_address]] Unpacked unpacked{};
};

// A constant of coefficients.hpp.
template <class T, int Count>
Pair<T> to_pair(const T (&parts)[Count]) {
  return {parts[0], parts[1]};
}

// Exact when |large| >= |small| or large is zero.
template <class T>
Pair<T> ordered_sum(T large, T small) {
  const T sum = large + small;
  return {sum, (large - sum) + small};
}

template <class T>
Pair<T> exact_sum(T a, T b) {
  const T sum = a + b;
  const T from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

// Splits the digits in two. A mask cannot overflow, as Veltkamp's multiplication does.
template <class T>
Pair<T> halves(T x) {
  constexpr int dropped = Format<T>::fraction_width / 2 + 1;
  const T high = from_bits(to_bits(x) >> dropped << dropped);
  return {high, x - high};
}

// Dekker's product. Without FMA the last term of a double is rounded, far below what any caller needs.
template <class T>
Pair<T> wide_product(T a, T b) {
  const T product = a * b;
  if (vcc_math_has_fma()) return {product, hardware_fma(a, b, -product)};
  const Pair<T> x = halves(a);
  const Pair<T> y = halves(b);
  return {product, (((x.high * y.high - product) + x.high * y.low) + x.low * y.high) + x.low * y.low};
}

// dividend - quotient * divisor, where the two nearly cancel.
template <class T>
T residual(T dividend, T quotient, T divisor) {
  if (vcc_math_has_fma()) return hardware_fma(-quotient, divisor, dividend);
  const Pair<T> product = wide_product(quotient, divisor);
  return (dividend - product.high) - product.low;
}

template <class T>
Pair<T> operator-(Pair<T> a) {
  return {-a.high, -a.low};
}

template <class T>
Pair<T> operator+(Pair<T> a, Pair<T> b) {
  const Pair<T> sum = exact_sum(a.high, b.high);
  return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

template <class T>
Pair<T> operator-(Pair<T> a, Pair<T> b) {
  return a + -b;
}

template <class T>
Pair<T> operator*(Pair<T> a, T b) {
  const Pair<T> product = wide_product(a.high, b);
  return {product.high, mul_add(a.low, b, product.low)};
}

template <class T>
Pair<T> operator*(Pair<T> a, Pair<T> b) {
  const Pair<T> product = a * b.high;
  return {product.high, mul_add(a.high, b.low, product.low)};
}

template <class T>
Pair<T> operator/(Pair<T> a, Pair<T> b) {
  const T inverse = 1 / b.high;
  const T quotient = a.high * inverse;
  return {quotient, mul_add(-quotient, b.low, residual(a.high, quotient, b.high) + a.low) * inverse};
}

template <class T>
T collapse(Pair<T> a) {
  return a.high + a.low;
}

}  // namespace vcc::math
