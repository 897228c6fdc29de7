// The math library as these tests link it: compiled natively, with the test standing in for the compiler.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>

#include "math/accuracy.hpp"

extern "C" {
#define VCC_DECLARE_UNARY(name, ...) \
  float vcc_math_##name##f(float);   \
  double vcc_math_##name(double);
#define VCC_DECLARE_BINARY(name, ...)     \
  float vcc_math_##name##f(float, float); \
  double vcc_math_##name(double, double);
VCC_UNARY_MATH_FUNCTIONS(VCC_DECLARE_UNARY)
VCC_BINARY_MATH_FUNCTIONS(VCC_DECLARE_BINARY)
#undef VCC_DECLARE_UNARY
#undef VCC_DECLARE_BINARY

float vcc_math_fast_expf(float);
float vcc_math_fast_exp2f(float);
float vcc_math_fast_logf(float);
float vcc_math_fast_log2f(float);
float vcc_math_fast_sinf(float);
float vcc_math_fast_cosf(float);
float vcc_math_fast_tanhf(float);
float vcc_math_fast_powf(float, float);
double vcc_math_fast_exp(double);
double vcc_math_fast_log(double);
}

namespace vcc::accuracy {

// Sets what vcc_math_has_scale() answers, for as long as it lives.
class ScaleInstruction {
 public:
  explicit ScaleInstruction(bool present);
  ScaleInstruction(const ScaleInstruction&) = delete;
  ScaleInstruction& operator=(const ScaleInstruction&) = delete;
  ~ScaleInstruction();
};

// For each function and format. VCC_MATH_SAMPLES raises it for a long run.
size_t sample_count();

// Skips a test when the library was compiled for FMA and this processor has none.
doctest::skip needs_processor();

}  // namespace vcc::accuracy
