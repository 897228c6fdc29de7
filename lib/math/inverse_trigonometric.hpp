// asin, acos, atan and atan2.
#pragma once

#include "math/support.hpp"

namespace vcc::math {

// turns * pi - angle, for turns of 1/2 or 1.
template <class T>
T reflect(T turns, T angle) {
  return turns * Coefficients<T>::pi[0] - (angle - turns * Coefficients<T>::pi[1]);
}

// asin(a) up to 1/2, and acos(a) / 2 above, where the slope of asin grows without bound.
template <class T>
T folded_asin(T a) {
  const T folded_square = mul_add(a, T(-0.5), T(0.5));
  const T folded = sqrt(folded_square);
  const T square = a * a;
  const bool fold = a > T(0.5);
  return odd_polynomial(fold ? folded : a, fold ? folded_square : square, Coefficients<T>::asin);
}

template <class T>
T asin(T x) {
  const T angle = folded_asin(abs(x));
  const T unfolded = reflect(T(0.5), 2 * angle);
  return copysign(abs(x) > T(0.5) ? unfolded : angle, x);
}

template <class T>
T acos(T x) {
  const T angle = folded_asin(abs(x));
  const T near_zero = reflect(T(0.5), copysign(angle, x));
  const T near_one = 2 * angle;
  const T near_minus_one = reflect(T(1), near_one);
  const T near_end = x < 0 ? near_minus_one : near_one;
  return abs(x) > T(0.5) ? near_end : near_zero;
}

// The angle in the first quadrant whose tangent is the ratio, or if steep its inverse. The ratio is at most 1.
template <class T>
T quadrant_angle(T ratio, bool steep) {
  const T angle = odd_polynomial(ratio, ratio * ratio, Coefficients<T>::atan);
  const T complement = reflect(T(0.5), angle);
  return steep ? complement : angle;
}

template <class T>
T atan(T x) {
  const T a = abs(x);
  return copysign(quadrant_angle(at_most(a, 1 / a), a > 1), x);
}

template <class T>
T atan2(T y, T x) {
  const T rise = abs(y);
  const T run = abs(x);
  const bool steep = rise > run;
  const T quotient = (steep ? run : rise) / (steep ? rise : run);
  const T diagonal = run == 0 ? 0 : 1;  // Stands in for 0 / 0 and for infinity / infinity.
  const T angle = quadrant_angle(rise == run ? diagonal : quotient, steep);
  const T supplement = reflect(T(1), angle);
  return copysign(sign_bit(x) ? supplement : angle, y);
}

}  // namespace vcc::math
