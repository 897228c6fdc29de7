// <cmath> as a kernel gets it. Run with --success to see each function's largest error.
#include "math/compiled.hpp"

#include <cmath>
#include <string>

// X(name, formula): functions with one right answer. The integer results are all small enough for a float.
#define VCC_EXACT_MATH_FUNCTIONS(X)                                         \
  X(sqrt, std::sqrt(x))                                                     \
  X(floor, std::floor(x))                                                   \
  X(ceil, std::ceil(x))                                                     \
  X(trunc, std::trunc(x))                                                   \
  X(rint, std::rint(x))                                                     \
  X(nearbyint, std::nearbyint(x))                                           \
  X(copysign, std::copysign(x, y))                                          \
  X(fmin, std::fmin(quiet(x), quiet(y)) + 0)                                \
  X(fmax, std::fmax(quiet(x), quiet(y)) + 0)                                \
  X(fma, std::fma(x, y, -x))                                                \
  X(nextafter, std::nextafter(x, y))                                        \
  X(ldexp, std::ldexp(x, static_cast<int>(bounded(y))))                     \
  X(frexp, frexp_sum(x))                                                    \
  X(modf, modf_difference(x))                                               \
  X(remquo, remquo_sum(x, y))                                               \
  X(scalbn, std::scalbln(std::scalbn(x, 3), static_cast<long>(bounded(y)))) \
  X(llround, std::llround(bounded(x)) + std::llrint(bounded(y)))            \
  X(ilogb, std::isfinite(x) && x != 0 ? std::ilogb(x) : 0)                  \
  X(lround, std::lround(bounded(x)))                                        \
  X(lrint, std::lrint(bounded(x)))                                          \
  X(fpclassify, std::fpclassify(x) + 8 * std::signbit(x) + 16 * std::isunordered(x, y))

namespace compiled_math {

using namespace vcc::accuracy;

template <class T>
T bounded(T x) {
  return std::abs(x) < 1e6F ? x : 0;
}

// C leaves open what fmin and fmax do with a signalling NaN.
template <class T>
T quiet(T x) {
  return std::isnan(x) ? std::numeric_limits<T>::quiet_NaN() : x;
}

template <class T>
T frexp_sum(T x) {
  int exponent = 0;
  const T fraction = std::frexp(x, &exponent);
  return exponent == 0 ? fraction : fraction + static_cast<T>(exponent);
}

template <class T>
T modf_difference(T x) {
  T whole = 0;
  const T fraction = std::modf(x, &whole);
  return fraction - whole;
}

// Only the quotient's lowest three bits are specified.
template <class T>
T remquo_sum(T x, T y) {
  int quotient = 0;
  const T rest = std::remquo(x, y, &quotient);
  return quotient % 8 == 0 ? rest : rest + static_cast<T>(quotient % 8);
}

// In the order of `functions`. The C names are used because exp10 has no other.
[[device]] void of_floats(Index which, const Values<float>& x, const Values<float>& y, Values<float>& results) {
#define VCC_UNARY(name, ...) , [](float a, float) { return ::name##f(a); }
#define VCC_BINARY(name, ...) , [](float a, float b) { return ::name##f(a, b); }
  apply_one<float>(which, x, y, results VCC_UNARY_MATH_FUNCTIONS(VCC_UNARY) VCC_BINARY_MATH_FUNCTIONS(VCC_BINARY));
#undef VCC_UNARY
#undef VCC_BINARY
}

[[device]] void of_doubles(Index which, const Values<double>& x, const Values<double>& y, Values<double>& results) {
#define VCC_UNARY(name, ...) , [](double a, double) { return ::name(a); }
#define VCC_BINARY(name, ...) , [](double a, double b) { return ::name(a, b); }
  apply_one<double>(which, x, y, results VCC_UNARY_MATH_FUNCTIONS(VCC_UNARY) VCC_BINARY_MATH_FUNCTIONS(VCC_BINARY));
#undef VCC_UNARY
#undef VCC_BINARY
}

#define VCC_FORMULA(name, formula) [](T x, [[maybe_unused]] T y) { return static_cast<T>(formula); }

template <class T>
[[device]] void exact(Index which, const Values<T>& xs, const Values<T>& ys, Values<T>& results) {
#define VCC_ARGUMENT(name, formula) , VCC_FORMULA(name, formula)
  apply_one<T>(which, xs, ys, results VCC_EXACT_MATH_FUNCTIONS(VCC_ARGUMENT));
#undef VCC_ARGUMENT
}

template <class T, auto Kernel>
void check_bounds() {
  Index which = 0;
  for (const Function& function : functions) {
    const Samples<T> arguments = samples<T>(function, sample_count);
    const Worst worst = measure<T>(function, arguments, results_of<Kernel>(which++, arguments));
    CHECK_MESSAGE(worst.ulp <= function.bound, std::string(function.name), " ", worst.describe());
  }
}

TEST_CASE("every float function is within its bound, special values included") { check_bounds<float, of_floats>(); }
TEST_CASE("every double function is within its bound, special values included") { check_bounds<double, of_doubles>(); }

TEST_CASE_TEMPLATE("the functions that have one right answer give the C library's", T, float, double) {
  const Samples<T> arguments = samples<T>(function_named("remainder"), sample_count);
  Index which = 0;
  const auto check = [&](const std::string& name, T (*formula)(T, T)) {
    const std::vector<T> results = results_of<exact<T>>(which++, arguments);
    Worst worst;
    for (std::size_t i = 0; i < results.size(); ++i)
      if (const double ulp = ulp_error(results[i], formula(arguments.x[i], arguments.y[i])); ulp > worst.ulp)
        worst = {ulp, arguments.x[i], arguments.y[i], results[i]};
    CHECK_MESSAGE(worst.ulp == 0, name, " ", worst.describe());
  };
#define VCC_CHECK(name, formula) check(#name, VCC_FORMULA(name, formula));
  VCC_EXACT_MATH_FUNCTIONS(VCC_CHECK)
#undef VCC_CHECK
}

template <class T>
[[device]] void both_at_once(Index which, const Values<T>& xs, const Values<T>& ys, Values<T>& results) {
  const auto part = [](bool wants_sine) {
    return [wants_sine](T x, T) {
      T sine = 0, cosine = 0;
      if constexpr (sizeof(T) == sizeof(float)) {
        sincosf(x, &sine, &cosine);
      } else {
        sincos(x, &sine, &cosine);
      }
      return wants_sine ? sine : cosine;
    };
  };
  apply_one<T>(which, xs, ys, results, part(true), part(false));
}

TEST_CASE_TEMPLATE("sincos is within the bounds of sin and cos", T, float, double) {
  Index which = 0;
  for (const char* name : {"sin", "cos"}) {
    const Function& function = function_named(name);
    const Samples<T> arguments = samples<T>(function, sample_count);
    CHECK(measure<T>(function, arguments, results_of<both_at_once<T>>(which++, arguments)).ulp <= function.bound);
  }
}

TEST_CASE("every function runs in lanes, and needs no math library at run time") {
  for (const std::string kernel : {"of_floats", "of_doubles", "exact", "both_at_once"})
    check_in_lanes_without_imports("ieee/compiled_math/" + kernel + ".bin");
}

}  // namespace compiled_math
