// pow, cbrt and hypot.
#pragma once

#include "math/exponential.hpp"
#include "math/logarithm.hpp"

namespace vcc::math {

// Annex F's cases, given |x|^y as computed for finite, nonzero arguments. Later lines override earlier ones.
template <class T>
T pow_special_cases(T x, T y, T result) {
  const T base = abs(x);
  const bool infinite_y = abs(y) == infinity<T>;
  const bool integer_y = trunc(y) == y;
  const bool odd_y = integer_y && trunc(y / 2) != y / 2;
  if (base == 0 || base == infinity<T> || infinite_y) result = (base < 1) == (y < 0) ? infinity<T> : 0;
  if (sign_bit(x) && odd_y) result = -result;
  if (is_nan(x) || is_nan(y) || (x < 0 && is_finite(x) && !integer_y)) result = not_a_number<T>;
  if (y == 0 || x == 1 || (base == 1 && infinite_y)) result = 1;
  return result;
}

template <class T>
T pow(T x, T y) {
  const T result = exp_of_pair(log_as_pair(split_log(abs(x))) * y);
  if (!is_positive_normal(x) || !is_finite(y)) [[unlikely]] {
    return pow_special_cases(x, y, result);
  }
  return result;
}

// The rounding of y log2(x) is not recovered, so the error grows with the exponent of the result.
inline float fast_pow(float x, float y) {
  const float result = fast_exp2(y * fast_log2(abs(x)));
  if (x <= 0) [[unlikely]] {
    return pow_special_cases(x, y, result);
  }
  return result;
}

template <class T>
T cbrt(T x) {
  // Moving towards 1 keeps the step's products clear of underflow and overflow.
  const bool small = abs(x) < 1;
  const T a = abs(x) * (small ? T(0x1p72) : T(0x1p-72));
  const T guess = exp(fast_log(a) * (T(1) / 3));
  // One step of Newton's method, with a residual wide enough that perfect cubes come out exactly.
  const Pair<T> square = wide_product(guess, guess);
  const T excess = mul_add(-guess, square.low, residual(a, guess, square.high));
  const T root = (guess + excess / (3 * square.high)) * (small ? T(0x1p-24) : T(0x1p24));
  return x != 0 && is_finite(x) ? copysign(root, x) : x;
}

template <class T>
T hypot(T x, T y) {
  constexpr T threshold = per_format<T>(0x1p40f, 0x1p300);
  constexpr T step = per_format<T>(0x1p90f, 0x1p600);
  const T larger = at_least(abs(x), abs(y));
  T inward = 1;
  T outward = 1;
  if (larger > threshold || larger < 1 / threshold) [[unlikely]] {
    inward = larger > 1 ? 1 / step : step;
    outward = larger > 1 ? step : 1 / step;
  }
  const T a = x * inward;
  const T b = y * inward;
  const T result = sqrt(mul_add(a, a, b * b)) * outward;
  return abs(x) == infinity<T> || abs(y) == infinity<T> ? infinity<T> : result;
}

}  // namespace vcc::math
