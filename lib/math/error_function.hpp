// erf and erfc.
#pragma once

#include "math/exponential.hpp"

namespace vcc::math {

// For |x| up to 1.
inline double erf_near_zero(double x) { return mul_add(x, polynomial(x * x, Coefficients<double>::erf), x); }

// For x from 1/2. The polynomial is what remains once the decay is divided out, in a variable that folds the long tail.
inline double erfc_tail(double x) {
  x = at_most(x, 28.0);
  const double excess = polynomial((x - 4) / (x + 4), Coefficients<double>::erfc);
  const Pair<double> factor = ordered_sum(1.0, excess) / ordered_sum(2 * x, 1.0);
  return exp_of_pair(-wide_product(x, x)) * collapse(factor);
}

// erf = -expm1(log(erfc)) is one formula for the whole range, where two would both be evaluated in most vectors.
inline float erf(float x) {
  const float a = at_most(abs(x), 4.0f);
  return copysign(expm1_moderate(mul_add(a, polynomial(a, Coefficients<float>::erf_exponent), -a)), x);
}

inline double erf(double x) { return abs(x) < 1 ? erf_near_zero(x) : copysign(1 - erfc_tail(abs(x)), x); }

inline float erfc(float x) {
  const float a = at_most(abs(x), 10.125f);
  const float excess = polynomial((a - 2) / (a + 2), Coefficients<float>::erfc);
  const float decay = exp_of_pair(-wide_product(a, a));
  const float tail = mul_add(decay, excess, decay) / mul_add(2.0f, a, 1.0f);
  // Just under 1, those roundings would add up to over 4 ULP.
  const float near_zero = mul_add(-x, polynomial(x * x, Coefficients<float>::erf_series), 1.0f);
  return a < 0.25f ? near_zero : x < 0 ? 2 - tail : tail;
}

inline double erfc(double x) {
  if (abs(x) < 0.5) return 1 - erf_near_zero(x);
  const double tail = erfc_tail(abs(x));
  return x < 0 ? 2 - tail : tail;
}

}  // namespace vcc::math
