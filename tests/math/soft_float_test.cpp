// Arithmetic in integers, against the processor's own.
#include "math/soft_float.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

namespace {

using namespace vcc::math::soft;

// Half have few bits set, so that results are often exact, or halfway between two numbers. Exponents favour the ends.
template <class Real>
Real random_number(std::mt19937_64& random) {
  using Form = Number<Real>;
  const std::uint64_t top = Form::infinity >> Form::fraction_bits;
  const std::uint64_t exponents[] = {0, 1, top - 1, top, random() % top, top / 2 - 2 + random() % 60, top / 2, top / 4};
  std::uint64_t fraction = random() % Form::hidden_bit;
  if (random() % 2 == 0) fraction &= ~std::uint64_t{0} << random() % 54;
  if (random() % 4 == 0) fraction >>= random() % 54;
  return Form::from_bits((random() & Form::sign_bit) | exponents[random() % 8] << Form::fraction_bits | fraction);
}

TEST_CASE_TEMPLATE("each operation gives the processor's bits", Real, float, double) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 1'000'000; ++i) {
    const Real a = random_number<Real>(random);
    const Real b = random_number<Real>(random);
    const auto check = [&](const char* name, auto found, auto expected) {
      if (std::isnan(found) ? std::isnan(expected) : found == expected && std::signbit(found) == std::signbit(expected))
        return;
      FAIL(name, " of ", a, " and ", b, " is ", found, ", not ", expected);
    };
    check("multiply", multiply(a, b), double{a} * double{b});
    check("divide", divide(a, b), a / b);
    check("square_root", square_root(a), std::sqrt(a));
    check("trunc", to_whole(a, Toward::Zero), std::trunc(a));
    check("floor", to_whole(a, Toward::Below), std::floor(a));
    check("ceil", to_whole(a, Toward::Above), std::ceil(a));
    check("rint", to_whole(a, Toward::Nearest), std::rint(a));
  }
  CHECK(divide(Real{1}, Real{3}) == Real{1} / 3);
}

}  // namespace
