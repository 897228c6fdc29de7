#include "math/library.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

bool has_scale = false;

template <class T>
T scale(T x, T n) {
  if (!has_scale) FAIL("the library used a scale instruction that the device lacks");
  return std::isnan(n) ? n : std::ldexp(x, static_cast<int>(std::clamp<T>(n, -5000, 5000)));
}

bool processor_suffices() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (VCC_MATH_FUSED && !__builtin_cpu_supports("fma")) {
    std::puts("skipped: this processor has no FMA");
    return false;
  }
#endif
  return true;
}

}  // namespace

extern "C" {
bool vcc_math_has_fma() { return VCC_MATH_FUSED; }
bool vcc_math_has_scale() { return has_scale; }
float vcc_math_scale_f32(float x, float n) { return scale(x, n); }
double vcc_math_scale_f64(double x, double n) { return scale(x, n); }
}

namespace vcc::accuracy {

ScaleInstruction::ScaleInstruction(bool present) { has_scale = present; }
ScaleInstruction::~ScaleInstruction() { has_scale = false; }

size_t sample_count() {
  const char* const text = std::getenv("VCC_MATH_SAMPLES");
  return text != nullptr ? std::stoul(text) : 20000;
}

doctest::skip needs_processor() {
  static const bool suffices = processor_suffices();
  return {!suffices};
}

}  // namespace vcc::accuracy
