// The functions that round. Run with --success to see each one's largest error.
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

#include "math/library.hpp"

namespace vcc::accuracy {
namespace {

// clang-format off
template <class T> T call(T (*function)(T), T x, T) { return function(x); }
template <class T> T call(T (*function)(T, T), T x, T y) { return function(x, y); }
// clang-format on

template <class T>
std::string c_name(std::string_view name) {
  return std::string(name) + (sizeof(T) == 4 ? "f" : "");
}

template <class T, class Implementation>
Worst worst_of(const Function& function, const Samples<T>& arguments, Implementation implementation) {
  std::vector<T> results(arguments.x.size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = call(implementation, arguments.x[i], arguments.y[i]);
  return measure<T>(function, arguments, results);
}

template <class T, class... Second>
void check(std::string_view name, T (*implementation)(T, Second...)) {
  const Function& function = function_named(name);
  const Samples<T> arguments = samples<T>(function, sample_count());
  for (const bool scale : {false, true}) {
    const ScaleInstruction instruction(scale);
    const Worst worst = worst_of(function, arguments, implementation);
    CHECK_MESSAGE(worst.ulp <= function.bound, c_name<T>(name), " ", worst.describe());
  }
}

// Over the arguments for which --fast-math makes its promise: normal ones, with a result clear of the subnormals.
template <class T, class... Second>
void check_fast(std::string_view name, T (*implementation)(T, Second...), double bound, int max_exponent = 2000) {
  const Function& function = function_named(name);
  const Samples<T> all = samples<T>(function, sample_count());
  Samples<T> promised;
  for (size_t i = 0; i < all.x.size(); ++i) {
    const T exact = static_cast<T>(function.reference(all.x[i], all.y[i]));
    if (std::isnormal(all.x[i]) && std::isfinite(all.y[i]) && std::isnormal(exact / 2) &&
        std::abs(std::ilogb(exact)) < max_exponent) {
      promised.add(all.x[i], all.y[i]);
    }
  }
  REQUIRE(promised.x.size() > sample_count() / 50);
  const Worst worst = worst_of(function, promised, implementation);
  CHECK_MESSAGE(worst.ulp <= bound, "fast_", c_name<T>(name), " ", worst.describe());
}

TEST_CASE("the measure counts units in the last place, and rejects a wrong special value") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  CHECK(ulp_error(1 + 0x3p-23f, 1) == 3);
  CHECK(ulp_error(0x3p-149f, 0x1p-150L) == 2.5);
  CHECK(ulp_error(infinity, 1e60L) == 0);
  CHECK(ulp_error(-0.0f, 0) == infinity);
  CHECK(ulp_error(std::nanf(""), 1) == infinity);
  CHECK(ulp_error(std::numeric_limits<float>::max(), infinity) == infinity);
}

TEST_CASE("every function is within its bound, special values included" * needs_processor()) {
#define VCC_CHECK(name, ...)        \
  check(#name, vcc_math_##name##f); \
  check(#name, vcc_math_##name);
  VCC_UNARY_MATH_FUNCTIONS(VCC_CHECK)
  VCC_BINARY_MATH_FUNCTIONS(VCC_CHECK)
#undef VCC_CHECK
}

TEST_CASE("the results that Annex F fixes are exact" * needs_processor()) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
#define VCC_CHECK(name, x, expected)                                                \
  CHECK(vcc_math_##name##f(static_cast<float>(x)) == static_cast<float>(expected)); \
  CHECK(vcc_math_##name(x) == (expected))
  VCC_CHECK(exp, 0, 1);
  VCC_CHECK(exp2, 0, 1);
  VCC_CHECK(exp10, 0, 1);
  VCC_CHECK(expm1, -infinity, -1);
  VCC_CHECK(cos, 0, 1);
  VCC_CHECK(cosh, 0, 1);
  VCC_CHECK(tanh, infinity, 1);
  VCC_CHECK(erf, infinity, 1);
  VCC_CHECK(erfc, 0, 1);
  VCC_CHECK(erfc, -infinity, 2);
  VCC_CHECK(atan, infinity, std::numbers::pi / 2);
  VCC_CHECK(asin, 1, std::numbers::pi / 2);
  VCC_CHECK(acos, 0, std::numbers::pi / 2);
  VCC_CHECK(acos, -1, std::numbers::pi);
#undef VCC_CHECK
  CHECK(vcc_math_atan2f(0, -1) == std::numbers::pi_v<float>);
  CHECK(vcc_math_atan2(0, -1) == std::numbers::pi);
}

TEST_CASE("integer powers, roots, logarithms and factorials are exact" * needs_processor()) {
  for (int base = 2; base < 250; ++base) {
    int64_t whole = 1;
    for (int n = 0; whole < int64_t{1} << 53; whole *= base, ++n) {
      const auto power = static_cast<double>(whole);
      const bool fits_float = power < 0x1p24;
      CAPTURE(power);
      CHECK(vcc_math_pow(base, n) == power);
      if (fits_float) CHECK(vcc_math_powf(static_cast<float>(base), static_cast<float>(n)) == power);
      if (n == 3) CHECK(vcc_math_cbrt(power) == base);
      if (n == 3) CHECK(vcc_math_cbrtf(static_cast<float>(power)) == static_cast<float>(base));
      if (base == 2) CHECK((vcc_math_exp2(n) == power && vcc_math_log2(power) == n));
      if (base == 10) CHECK((vcc_math_exp10(n) == power && vcc_math_log10(power) == n));
      if (base == 10 && fits_float) CHECK(vcc_math_log10f(static_cast<float>(power)) == static_cast<float>(n));
    }
  }
  double factorial = 1;
  for (int n = 1; n <= 23; factorial *= n, ++n) CHECK(vcc_math_tgamma(n) == factorial);
}

TEST_CASE("the fast functions are within their bounds" * needs_processor()) {
  check_fast("exp", vcc_math_fast_expf, 16);
  check_fast("exp2", vcc_math_fast_exp2f, 16);
  check_fast("log", vcc_math_fast_logf, 16);
  check_fast("log2", vcc_math_fast_log2f, 16);
  check_fast("sin", vcc_math_fast_sinf, 16);
  check_fast("cos", vcc_math_fast_cosf, 16);
  check_fast("tanh", vcc_math_fast_tanhf, 16);
  check_fast("exp", vcc_math_fast_exp, 16);
  check_fast("log", vcc_math_fast_log, 16);
  for (const int exponent : {4, 16, 127}) check_fast("pow", vcc_math_fast_powf, 4 + 2 * exponent, exponent);
}

TEST_CASE("the fast functions saturate" * needs_processor()) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const float large : {1e3f, 1e10f, 1e38f, infinity}) {
    CAPTURE(large);
    CHECK(vcc_math_fast_expf(-large) == 0);
    CHECK(vcc_math_fast_expf(large) == infinity);
    CHECK(vcc_math_fast_exp2f(-large) == 0);
    CHECK(vcc_math_fast_exp2f(large) == infinity);
    CHECK(vcc_math_fast_exp(-large) == 0);
    CHECK(vcc_math_fast_exp(large) == infinity);
    CHECK(vcc_math_fast_tanhf(-large) == -1);
    CHECK(vcc_math_fast_powf(0, 1 / large) == (large == infinity ? 1 : 0));
  }
}

}  // namespace
}  // namespace vcc::accuracy
