// tgamma and lgamma, both from one logarithm of gamma that is held as a pair.
#pragma once

#include "math/exponential.hpp"
#include "math/logarithm.hpp"

namespace vcc::math {

using Extended = Pair<double>;

// From here on, Stirling's series is as accurate as the logarithm in it.
inline constexpr double stirling_start = 10;

inline Extended log_of_magnitude(Extended x) {
  const Extended logarithm = log_as_pair(split_log(abs(x.high)));
  return ordered_sum(logarithm.high, logarithm.low + x.low / x.high);
}

inline Extended stirling(Extended x) {
  using C = Coefficients<double>;
  const double inverse = 1 / x.high;
  const double square = inverse * inverse;
  const Extended series = Extended{1} / (x * 12.0) + Extended{inverse * square * polynomial(square, C::stirling)};
  return (x - Extended{0.5}) * log_of_magnitude(x) - x + to_pair(C::log_root_two_pi) + series;
}

// sin(pi r) / pi for |r| up to 1/2, by Taylor's series.
inline Extended sin_pi_over_pi(double r) {
  const Extended angle = to_pair(Coefficients<double>::pi) * r;
  const Extended square = angle * angle;
  Extended sum{1};
#pragma nounroll
  for (int k = 22; k > 0; k -= 2) sum = Extended{1} - sum * square / Extended{k * (k + 1.0)};
  return sum * r;
}

// log |gamma(x)| within about 2^-60, for an x below 2^60 that is no pole.
inline Extended log_gamma(double x) {
  Extended argument{x};
  Extended divisor{1};
  const bool reflected = x < -stirling_start;
  if (reflected) {
    // gamma(x) gamma(-x) = -pi / (x sin(pi x))
    divisor = sin_pi_over_pi(x - rint(x)) * x;
    argument = -argument;
  }
  // gamma(x) = gamma(x + 1) / x
  while (argument.high < stirling_start) {
    divisor = divisor * argument;
    argument = argument + Extended{1};
  }
  const Extended large = stirling(argument);
  return (reflected ? -large : large) - log_of_magnitude(divisor);
}

inline bool is_gamma_pole(double x) { return x <= 0 && trunc(x) == x; }

inline double tgamma(double x) {
  if (is_gamma_pole(x)) [[unlikely]] {
    return x == 0 ? copysign(infinity<double>, x) : not_a_number<double>;
  }
  const double magnitude = exp_of_pair(log_gamma(at_most(x, 200.0)));
  const double half_whole = trunc(x) / 2;
  return x < 0 && trunc(half_whole) == half_whole ? -magnitude : magnitude;
}

inline double lgamma_near_negative_zero(double x) {
  // The bounds keep the idle lanes of a vector inside the table, even those that hold NaN.
  const double halves = x < -2 ? at_most(-2 * x, 32.0) : 4;
  const LgammaZero& zero = lgamma_zeros[static_cast<int>(halves) - 4];
  const double distance = (x - rint(x) - zero.offset[0]) - zero.offset[1];
  return distance * polynomial(distance, zero.series);
}

inline double lgamma(double x) {
  using C = Coefficients<double>;
  if (is_gamma_pole(x) || x > 0x1p60) [[unlikely]] {
    return x > 0 ? x * (log(x) - 1) : infinity<double>;
  }
  // Beside a zero the small absolute error of log_gamma is a large relative one. Adding zero turns -0 into +0.
  if (abs(x - 1) < 0.0625) return (x - 1) * polynomial(x - 1, C::lgamma_near_1) + 0.0;
  if (abs(x - 2) < 0.0625) return (x - 2) * polynomial(x - 2, C::lgamma_near_2);
  const double result = log_gamma(x).high;
  if (x < 0 && abs(result) < 0x1p-8) [[unlikely]] {
    return lgamma_near_negative_zero(x);
  }
  return result;
}

}  // namespace vcc::math
