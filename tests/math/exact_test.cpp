// The functions that have one right answer and a signature of their own: each must match the C library's bits.
#include <doctest/doctest.h>

#include <climits>
#include <cmath>
#include <limits>

#include "math/library.hpp"

extern "C" {
#define VCC_DECLARE(T, suffix)           \
  int vcc_math_ilogb##suffix(T);         \
  long vcc_math_lround##suffix(T);       \
  long vcc_math_lrint##suffix(T);        \
  long long vcc_math_llround##suffix(T); \
  long long vcc_math_llrint##suffix(T);  \
  T vcc_math_frexp##suffix(T, int*);     \
  T vcc_math_ldexp##suffix(T, int);      \
  T vcc_math_scalbn##suffix(T, int);     \
  T vcc_math_scalbln##suffix(T, long);   \
  T vcc_math_nextafter##suffix(T, T);    \
  T vcc_math_remquo##suffix(T, T, int*); \
  T vcc_math_fma##suffix(T, T, T);
VCC_DECLARE(float, f)
VCC_DECLARE(double, )
#undef VCC_DECLARE
float vcc_math_modff(float, float*);
double vcc_math_modf(double, double*);
}

// The entry point for the type T of the enclosing test.
#define VCC_OURS(name) for_type<T>(vcc_math_##name##f, vcc_math_##name)

namespace vcc::accuracy {
namespace {

template <class T>
auto for_type(auto for_float, auto for_double) {
  if constexpr (sizeof(T) == 4) {
    return for_float;
  } else {
    return for_double;
  }
}

template <class T>
bool same(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <class T>
void for_each_sample(auto body) {
  const Samples<T> arguments = samples<T>(function_named("fmod"), sample_count());
  for (size_t i = 0; i < arguments.x.size(); ++i) {
    INFO("x = ", hex(arguments.x[i]), ", y = ", hex(arguments.y[i]));
    body(arguments.x[i], arguments.y[i]);
  }
}

TEST_CASE_TEMPLATE("taking a number apart matches the C library" * needs_processor(), T, float, double) {
  for_each_sample<T>([](T x, T) {
    int exponent = 0;
    int expected_exponent = 0;
    REQUIRE(same(VCC_OURS(frexp)(x, &exponent), std::frexp(x, &expected_exponent)));
    REQUIRE(exponent == expected_exponent);
    T whole = 0;
    T expected_whole = 0;
    REQUIRE(same(VCC_OURS(modf)(x, &whole), std::modf(x, &expected_whole)));
    REQUIRE(same(whole, expected_whole));
    REQUIRE(VCC_OURS(ilogb)(x) == (x == 0 || std::isnan(x) ? INT_MIN : std::ilogb(x)));
  });
}

TEST_CASE_TEMPLATE("scaling and stepping match the C library" * needs_processor(), T, float, double) {
  Sampler<T> sampler(2);
  for_each_sample<T>([&](T x, T y) {
    constexpr int reach = 2 * std::numeric_limits<T>::max_exponent + 60;
    for (const int n : {sampler.integer(-reach, reach), INT_MIN, INT_MAX}) {
      REQUIRE(same(VCC_OURS(ldexp)(x, n), std::ldexp(x, n)));
      REQUIRE(same(VCC_OURS(scalbn)(x, n), std::scalbn(x, n)));
      REQUIRE(same(VCC_OURS(scalbln)(x, 2L * n), std::scalbln(x, 2L * n)));
    }
    REQUIRE(same(VCC_OURS(nextafter)(x, y), std::nextafter(x, y)));
  });
}

TEST_CASE_TEMPLATE("rounding to an integer matches the C library" * needs_processor(), T, float, double) {
  for_each_sample<T>([](T x, T) {
    const bool fits = std::abs(x) < T(0x1p63);
    REQUIRE(VCC_OURS(lround)(x) == (fits ? std::lround(x) : LONG_MIN));
    REQUIRE(VCC_OURS(lrint)(x) == (fits ? std::lrint(x) : LONG_MIN));
    REQUIRE(VCC_OURS(llround)(x) == (fits ? std::llround(x) : LLONG_MIN));
    REQUIRE(VCC_OURS(llrint)(x) == (fits ? std::llrint(x) : LLONG_MIN));
  });
}

TEST_CASE_TEMPLATE("remquo matches the C library in the three bits promised" * needs_processor(), T, float, double) {
  for_each_sample<T>([](T x, T y) {
    int quotient = 0;
    int expected_quotient = 0;
    const T expected = std::remquo(x, y, &expected_quotient);
    REQUIRE(same(VCC_OURS(remquo)(x, y, &quotient), expected));
    if (!std::isnan(expected)) REQUIRE(quotient % 8 == expected_quotient % 8);
  });
}

TEST_CASE_TEMPLATE("fma rounds once" * needs_processor(), T, float, double) {
  const auto require_same = [](T x, T y, T z) {
    INFO("fma(", hex(x), ", ", hex(y), ", ", hex(z), ")");
    REQUIRE(same(VCC_OURS(fma)(x, y, z), std::fma(x, y, z)));
  };
  const std::vector<T> specials = special_values<T>();
  for (const T x : specials) {
    for (const T y : specials) {
      for (const T z : specials) require_same(x, y, z);
    }
  }
  Sampler<T> sampler(3);
  for_each_sample<T>([&](T x, T y) {
    const T product = x * y;
    for (const T z : {sampler.any(), -product, sampler.near(-product), product * sampler.scaled(-120, 60)}) {
      require_same(x, y, z);
    }
    // A product that is often a tie, which only the far smaller addend breaks.
    require_same(x, T(1.5), x * sampler.scaled(-140, -60));
    require_same(x, std::numeric_limits<T>::min() / x * sampler.scaled(-60, 2), std::numeric_limits<T>::denorm_min());
  });
}

}  // namespace
}  // namespace vcc::accuracy
