// A dense sweep of the hot float functions. It takes minutes, so it runs only under --no-skip.
#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>

#include "math/library.hpp"

namespace vcc::accuracy {
namespace {

// Double is reference enough for a float, and much quicker than long double.
void sweep(const std::string& name, float (*precise)(float), float (*fast)(float), double (*reference)(double)) {
  Worst worst;
  Worst worst_fast;
  const auto record = [](Worst& so_far, float x, float result, double exact) {
    if (std::abs(result - exact) < so_far.ulp * 0x1p-24 * std::abs(exact)) return;  // Cannot be a new worst.
    if (result == static_cast<float>(exact) || (std::isnan(result) && std::isnan(exact))) return;
    const double ulp = ulp_error(result, exact);
    if (ulp > so_far.ulp) so_far = {ulp, x, 0, result};
  };
  // An odd step varies the low bits.
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 15) {
    const float x = std::bit_cast<float>(static_cast<uint32_t>(bits));
    const double exact = reference(x);
    record(worst, x, precise(x), exact);
    if (fast != nullptr && std::isnormal(x) && std::abs(exact) >= 0x1p-125 && std::abs(exact) < 0x1p128) {
      record(worst_fast, x, fast(x), exact);
    }
  }
  CHECK_MESSAGE(worst.ulp <= function_named(name).bound, name, "f ", worst.describe());
  if (fast != nullptr) CHECK_MESSAGE(worst_fast.ulp <= 16, "fast_", name, "f ", worst_fast.describe());
}

TEST_CASE("a sweep of every 15th float stays within the bounds" * doctest::skip()) {
  sweep("exp", vcc_math_expf, vcc_math_fast_expf, std::exp);
  sweep("exp2", vcc_math_exp2f, vcc_math_fast_exp2f, std::exp2);
  sweep("log", vcc_math_logf, vcc_math_fast_logf, std::log);
  sweep("log2", vcc_math_log2f, vcc_math_fast_log2f, std::log2);
  sweep("sin", vcc_math_sinf, vcc_math_fast_sinf, std::sin);
  sweep("cos", vcc_math_cosf, vcc_math_fast_cosf, std::cos);
  sweep("tanh", vcc_math_tanhf, vcc_math_fast_tanhf, std::tanh);
  sweep("erf", vcc_math_erff, nullptr, std::erf);
  sweep("erfc", vcc_math_erfcf, nullptr, std::erfc);
}

}  // namespace
}  // namespace vcc::accuracy
