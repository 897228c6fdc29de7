// <cmath> as a kernel that is built with --fast-math gets it, against the promises of docs/math.md.
#include <cmath>
#include <limits>
#include <string>

#include "math/compiled.hpp"

namespace compiled_math {

using namespace vcc::accuracy;

enum Fast : Index { Exp, Log, Exp2, Log2, Sin, Cos, Tanh, Pow };

[[device]] void fast_floats(Index which, const Values<float>& x, const Values<float>& y, Values<float>& results) {
#define VCC_UNARY(name) [](float a, float) { return std::name(a); }
  apply_one<float>(which, x, y, results, VCC_UNARY(exp), VCC_UNARY(log), VCC_UNARY(exp2), VCC_UNARY(log2),
                   VCC_UNARY(sin), VCC_UNARY(cos), VCC_UNARY(tanh), [](float a, float b) { return std::pow(a, b); });
#undef VCC_UNARY
}

[[device]] void fast_doubles(Index which, const Values<double>& x, const Values<double>& y, Values<double>& results) {
  apply_one<double>(
      which, x, y, results, [](double a, double) { return std::exp(a); }, [](double a, double) { return std::log(a); });
}

[[device]] float largest_mended(View<const float, m<N>> x) {
  return vcc::reduce_max(x.extent(N), [&](Index i) { return std::isnan(x(i)) ? 100.0F : x(i); });
}

[[device]] float largest_marking_nans(View<const float, m<N>> x, View<int, m<N>> was_nan) {
  return vcc::reduce_max(x.extent(N), [&](Index i) {
    const float value = x(i);
    was_nan(i) = std::isnan(value) ? 1 : 0;
    return value;
  });
}

// Over normal arguments whose result is clear of the subnormals, and has an exponent below `max_exponent`.
template <class T, auto Kernel>
void check_fast(Fast which, const std::string& name, double bound, int max_exponent = 2000) {
  const Function& function = function_named(name);
  const Samples<T> all = samples<T>(function, sample_count);
  Samples<T> promised;
  for (std::size_t i = 0; i < all.x.size(); ++i) {
    const T exact = static_cast<T>(function.reference(all.x[i], all.y[i]));
    if (std::isnormal(all.x[i]) && std::isfinite(all.y[i]) && std::isnormal(exact / 2) &&
        std::abs(std::ilogb(exact)) < max_exponent)
      promised.add(all.x[i], all.y[i]);
  }
  REQUIRE(promised.x.size() > sample_count / 50);
  const Worst worst = measure<T>(function, promised, results_of<Kernel>(which, promised));
  CHECK_MESSAGE(worst.ulp <= bound, "fast_", name, " ", worst.describe());
}

// Each bound is the documented measurement, rounded up.
TEST_CASE("the fast float functions are within their bounds") {
  const auto check = check_fast<float, fast_floats>;
  constexpr int any_exponent = 2000;
  check(Exp, "exp", 6, any_exponent);
  check(Log, "log", 4, any_exponent);
  check(Exp2, "exp2", 3, any_exponent);
  check(Log2, "log2", 3, any_exponent);
  check(Sin, "sin", 3, any_exponent);
  check(Cos, "cos", 3, any_exponent);
  check(Tanh, "tanh", 11, any_exponent);
  check(Pow, "pow", 6, 4);
  check(Pow, "pow", 20, 16);
  check(Pow, "pow", 210, any_exponent);
}

TEST_CASE("the user's tests for NaN inside a maximum are kept") {
  vcc::Context ctx;
  auto x = upload(ctx, std::vector{1.0F, NAN, 3.0F});
  CHECK(launch<largest_mended>(x).get() == 100.0F);
  auto was_nan = ctx.alloc<int, m<N>>(N(3));
  launch<largest_marking_nans>(x, was_nan);
  CHECK(cells(was_nan) == std::vector{0, 1, 0});
}

TEST_CASE("the fast double functions are within their bounds") {
  check_fast<double, fast_doubles>(Exp, "exp", 3);
  check_fast<double, fast_doubles>(Log, "log", 2);
}

TEST_CASE("the fast exponentials saturate") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Samples<float> large;
  for (const float x : {-infinity, -1e38F, -1e3F, 1e3F, 1e38F, infinity}) large.add(x);
  const std::vector<float> saturated{0, 0, 0, infinity, infinity, infinity};
  CHECK(results_of<fast_floats>(Exp, large) == saturated);
  CHECK(results_of<fast_floats>(Exp2, large) == saturated);
  CHECK(results_of<fast_floats>(Tanh, large) == std::vector<float>{-1, -1, -1, 1, 1, 1});
}

TEST_CASE("every fast function runs in lanes, and needs no math library at run time") {
  for (const std::string kernel : {"fast_floats", "fast_doubles"})
    check_in_lanes_without_imports("fast/compiled_math/" + kernel + ".bin");
}

}  // namespace compiled_math
