// Measures an implementation of <cmath> against the C library's long double one. It names no implementation, so it
// checks the math library and compiled kernels alike: run a function on samples<T>(), and pass the results to
// measure().
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// X(name, low, high, bound): where the function does most of its work, and its largest error in ULP.
#define VCC_UNARY_MATH_FUNCTIONS(X) \
  X(exp, -750, 750, 3.5)            \
  X(exp2, -1080, 1030, 3.5)         \
  X(exp10, -330, 310, 4)            \
  X(expm1, -40, 715, 4)             \
  X(log, 0, 4, 3.5)                 \
  X(log2, 0, 4, 3.5)                \
  X(log10, 0, 4, 4)                 \
  X(log1p, -1, 4, 4)                \
  X(cbrt, -8, 8, 4)                 \
  X(sin, -600, 600, 3.5)            \
  X(cos, -600, 600, 3.5)            \
  X(tan, -600, 600, 4)              \
  X(asin, -1, 1, 4)                 \
  X(acos, -1, 1, 4)                 \
  X(atan, -4, 4, 4)                 \
  X(sinh, -715, 715, 4)             \
  X(cosh, -715, 715, 4)             \
  X(tanh, -21, 21, 3.5)             \
  X(asinh, -4, 4, 4)                \
  X(acosh, 1, 4, 4)                 \
  X(atanh, -1, 1, 4)                \
  X(erf, -6, 6, 3.5)                \
  X(erfc, -6, 28, 4)                \
  X(tgamma, -190, 175, 4)           \
  X(lgamma, -20, 20, 4)             \
  X(logb, -4, 4, 0)                 \
  X(round, -100, 100, 0)

#define VCC_BINARY_MATH_FUNCTIONS(X) \
  X(pow, 0, 4, 3.5)                  \
  X(hypot, -4, 4, 4)                 \
  X(atan2, -4, 4, 4)                 \
  X(fmod, -100, 100, 0)              \
  X(remainder, -100, 100, 0)         \
  X(fdim, -4, 4, 0.501)

namespace vcc::accuracy {

struct Function {
  std::string_view name;  // Of the double version.
  bool binary;
  long double (*reference)(long double x, long double y);
  double low;
  double high;
  double bound;
};

inline constexpr std::array functions = {
#define VCC_UNARY_ENTRY(name, low, high, bound) \
  Function{#name, false, [](long double x, long double) { return ::name##l(x); }, low, high, bound},
#define VCC_BINARY_ENTRY(name, low, high, bound) \
  Function{#name, true, [](long double x, long double y) { return ::name##l(x, y); }, low, high, bound},
    VCC_UNARY_MATH_FUNCTIONS(VCC_UNARY_ENTRY) VCC_BINARY_MATH_FUNCTIONS(VCC_BINARY_ENTRY)
#undef VCC_UNARY_ENTRY
#undef VCC_BINARY_ENTRY
};

inline const Function& function_named(std::string_view name) {
  const auto found = std::ranges::find(functions, name, &Function::name);
  if (found == functions.end()) throw std::invalid_argument("no math function is called " + std::string(name));
  return *found;
}

// In units of the spacing of T at the true value. A wrong NaN, infinity or sign of zero is an infinite error.
template <class T>
double ulp_error(T result, long double exact) {
  using Limits = std::numeric_limits<T>;
  constexpr double wrong = std::numeric_limits<double>::infinity();
  if (std::isnan(result) || std::isnan(exact)) return std::isnan(result) && std::isnan(exact) ? 0 : wrong;
  if (std::signbit(result) != std::signbit(exact)) return wrong;
  if (exact == 0 || std::isinf(exact)) return result == exact ? 0 : wrong;
  // Infinity counts as the number after the largest one.
  const long double overflow = std::ldexp(1.0L, Limits::max_exponent);
  const long double distance = std::min<long double>(std::abs(result), overflow) - std::min(std::abs(exact), overflow);
  const int binade = std::clamp(std::ilogb(exact), Limits::min_exponent - 1, Limits::max_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(distance), Limits::digits - 1 - binade));
}

// Annex F's cases, and the places where implementations change method. Each with both signs.
template <class T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  constexpr T epsilon = Limits::epsilon();
  std::vector<T> values;
  for (const T value : {T(0),
                        Limits::denorm_min(),
                        Limits::min() - Limits::denorm_min(),
                        Limits::min(),
                        epsilon,
                        T(0.5) - epsilon / 4,
                        T(0.5),
                        1 - epsilon / 2,
                        T(1),
                        1 + epsilon,
                        T(1.5),
                        T(2),
                        T(2.5),
                        T(3),
                        T(10),
                        1 / epsilon - T(0.5),
                        1 / epsilon + 1,
                        2 / epsilon,
                        Limits::max(),
                        Limits::infinity(),
                        Limits::quiet_NaN()}) {
    values.insert(values.end(), {value, -value});
  }
  return values;
}

// Gives the same numbers with every standard library, which the standard's distributions do not.
template <class T>
class Sampler {
 public:
  explicit Sampler(uint64_t seed) : engine_(seed) {}

  int integer(int low, int high) { return low + static_cast<int>(engine_() % static_cast<uint64_t>(high - low + 1)); }

  T uniform(long double low, long double high) {
    return static_cast<T>(low + (high - low) * std::ldexp(static_cast<long double>(engine_()), -64));
  }

  // Every binade is as likely as any other.
  T any() { return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(engine_())); }

  // Within 2^low to 2^high of zero, spread over the binades.
  T scaled(int low, int high) {
    const int exponent = integer(low, high);
    return std::ldexp(uniform(-1, 1), exponent);
  }

  // At any distance from the centre, down to none.
  T near(long double centre) { return static_cast<T>(centre * (1.0L + scaled(-std::numeric_limits<T>::digits, -2))); }

 private:
  std::mt19937_64 engine_;
};

template <class T>
T sample_argument(const Function& function, Sampler<T>& sampler) {
  constexpr long double half_pi = std::numbers::pi_v<long double> / 2;
  switch (sampler.integer(0, 7)) {
    case 0: return sampler.any();
    case 1: return sampler.scaled(-30, 34);
    case 2: return sampler.scaled(-2, 3);
    case 3: return sampler.near(sampler.integer(-8, 8) / 2.0L);
    case 4: return static_cast<T>(half_pi * sampler.integer(-(1 << 22), 1 << 22) / (1 << sampler.integer(0, 1)));
    case 5: return sampler.near(half_pi * sampler.integer(-400, 400));
    case 6: return sampler.uniform(function.low / 7, function.high / 7);  // A float's range of exponents.
    default: return sampler.uniform(function.low, function.high);
  }
}

template <class T>
struct Samples {
  void add(T first, T second = 0) {
    x.push_back(first);
    y.push_back(second);
  }

  std::vector<T> x;
  std::vector<T> y;  // Zero for a unary function.
};

// Arguments that chance does not find.
template <class T>
void add_hard_cases(const Function& function, Samples<T>& samples) {
  if (function.name == "sin" || function.name == "cos" || function.name == "tan") {
    // Those closest to a multiple of pi / 2, in each range of the reduction.
    for (const double x : {0x1.f9cbe2p7, 0x1.47d0fep34, 0x1.f37c8ap95, 0x1.6c6cbc45dc8dep5, 0x1.b951f1572eba5p23,
                           0x1.6ac5b262ca1ffp849}) {
      samples.add(static_cast<T>(x));
    }
  }
  if (function.name == "lgamma") {
    // Bisection visits numbers ever closer to the two zeros between each pair of poles.
    for (int pole = -2; pole > -20; --pole) {
      for (const int end : {pole, pole - 1}) {
        T below = static_cast<T>(pole) - T(0.6);
        T above = static_cast<T>(end);
        while (std::nextafter(below, above) != above) {
          const T middle = (below + above) / 2;
          samples.add(middle);
          (function.reference(middle, 0) < 0 ? below : above) = middle;
        }
      }
    }
  }
}

// The special values, the hard cases, and then `count` seeded arguments.
template <class T>
Samples<T> samples(const Function& function, size_t count, uint64_t seed = 1) {
  Samples<T> result;
  for (const T x : special_values<T>()) {
    for (const T y : function.binary ? special_values<T>() : std::vector<T>{0}) result.add(x, y);
  }
  add_hard_cases(function, result);
  Sampler<T> sampler(seed);
  for (size_t i = 0; i < count; ++i) {
    T x = sample_argument(function, sampler);
    T y = function.binary ? sample_argument(function, sampler) : 0;
    if (function.name == "pow" && i % 4 != 0) {
      // Independent arguments nearly always overflow or underflow, so aim at an exponent of the result.
      const int reach = std::numeric_limits<T>::max_exponent + std::numeric_limits<T>::digits;
      y = sampler.uniform(-reach, reach) / std::log2(std::abs(x));
      if (i % 4 == 1) y = std::rint(y);
      if (i % 4 != 1) x = std::abs(x);
    } else if (function.binary && i % 4 == 1) {
      y = x * sampler.scaled(-12, 4);
    }
    result.add(x, y);
  }
  return result;
}

inline std::string hex(double x) {
  std::ostringstream text;
  text << std::hexfloat << x;
  return text.str();
}

struct Worst {
  std::string describe() const {
    std::ostringstream text;
    text << ulp << " ULP: f(" << hex(x) << ", " << hex(y) << ") gave " << hex(result);
    return text.str();
  }

  double ulp = 0;
  double x = 0;
  double y = 0;
  double result = 0;
};

template <class T>
Worst measure(const Function& function, const Samples<T>& arguments, std::span<const T> results) {
  if (results.size() != arguments.x.size()) throw std::invalid_argument("each sample needs one result");
  Worst worst;
  for (size_t i = 0; i < results.size(); ++i) {
    const double ulp = ulp_error(results[i], function.reference(arguments.x[i], arguments.y[i]));
    if (ulp > worst.ulp) worst = {ulp, arguments.x[i], arguments.y[i], results[i]};
  }
  return worst;
}

}  // namespace vcc::accuracy
