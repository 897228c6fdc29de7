// The <cmath> of kernels: scalar code that is compiled once to bitcode, inlined, and widened with the kernel's loop.
//
// Why not a library: libmvec and SLEEF are opaque calls, one per instruction set, that cannot serve an NPU or a GPU.
// They are also slower. In ns per element of an array in L1, on a Zen 5 core (the least of 1500 runs; clang -O3
// -march=native -mprefer-vector-width=512, with no scale instruction, and logf's rare path run on every vector):
//
//           this   --fast-math   glibc 2.36's libmvec
//   expf    0.11   0.07          0.23
//   logf    0.14   0.07          0.23

#include <stdint.h>

#include "math/target.hpp"

// Each entry point is one function with no calls, and its coefficients are immediates.
#pragma clang attribute push([[gnu::always_inline]], apply_to = function)
#include "math/decomposition.hpp"
#include "math/error_function.hpp"
#include "math/exponential.hpp"
#include "math/fused_multiply_add.hpp"
#include "math/gamma.hpp"
#include "math/hyperbolic.hpp"
#include "math/inverse_trigonometric.hpp"
#include "math/logarithm.hpp"
#include "math/power.hpp"
#include "math/remainder.hpp"
#include "math/trigonometric.hpp"
#pragma clang attribute pop

namespace math = vcc::math;

#define VCC_UNARY(name)                                       \
  float vcc_math_##name##f(float x) { return math::name(x); } \
  double vcc_math_##name(double x) { return math::name(x); }

#define VCC_UNARY_IN_DOUBLE(name)                                                         \
  float vcc_math_##name##f(float x) { return static_cast<float>(math::name(double{x})); } \
  double vcc_math_##name(double x) { return math::name(x); }

#define VCC_BINARY(name)                                                  \
  float vcc_math_##name##f(float x, float y) { return math::name(x, y); } \
  double vcc_math_##name(double x, double y) { return math::name(x, y); }

#define VCC_SCALING(name, Integer)                                           \
  float vcc_math_##name##f(float x, Integer n) { return math::ldexp(x, n); } \
  double vcc_math_##name(double x, Integer n) { return math::ldexp(x, n); }

#define VCC_TO_INTEGER(name, Integer, rounding)                                                \
  Integer vcc_math_##name##f(float x) { return math::to_integer<Integer>(math::rounding(x)); } \
  Integer vcc_math_##name(double x) { return math::to_integer<Integer>(math::rounding(x)); }

extern "C" {

VCC_UNARY(exp)
VCC_UNARY(exp2)
VCC_UNARY(exp10)
VCC_UNARY(expm1)
VCC_UNARY(log)
VCC_UNARY(log2)
VCC_UNARY(log10)
VCC_UNARY(log1p)
VCC_UNARY(logb)
VCC_UNARY(cbrt)
VCC_UNARY(sin)
VCC_UNARY(cos)
VCC_UNARY(tan)
VCC_UNARY(asin)
VCC_UNARY(acos)
VCC_UNARY(atan)
VCC_UNARY(sinh)
VCC_UNARY(cosh)
VCC_UNARY(tanh)
VCC_UNARY(asinh)
VCC_UNARY(acosh)
VCC_UNARY(atanh)
VCC_UNARY(erf)
VCC_UNARY(round)
VCC_UNARY(erfc)
VCC_UNARY_IN_DOUBLE(tgamma)
VCC_UNARY_IN_DOUBLE(lgamma)
VCC_BINARY(pow)
VCC_BINARY(hypot)
VCC_BINARY(atan2)
VCC_BINARY(fmod)
VCC_BINARY(remainder)
VCC_BINARY(fdim)
VCC_BINARY(nextafter)
VCC_SCALING(ldexp, int)
VCC_SCALING(scalbn, int)
VCC_SCALING(scalbln, long)
VCC_TO_INTEGER(lround, long, round)
VCC_TO_INTEGER(llround, long long, round)
VCC_TO_INTEGER(lrint, long, rint)
VCC_TO_INTEGER(llrint, long long, rint)

int vcc_math_ilogbf(float x) { return math::ilogb(x); }
int vcc_math_ilogb(double x) { return math::ilogb(x); }
float vcc_math_frexpf(float x, int* exponent) { return math::frexp(x, exponent); }
double vcc_math_frexp(double x, int* exponent) { return math::frexp(x, exponent); }
float vcc_math_modff(float x, float* whole) { return math::modf(x, whole); }
double vcc_math_modf(double x, double* whole) { return math::modf(x, whole); }
float vcc_math_remquof(float x, float y, int* quotient) { return math::remquo(x, y, quotient); }
double vcc_math_remquo(double x, double y, int* quotient) { return math::remquo(x, y, quotient); }
float vcc_math_fmaf(float x, float y, float z) { return math::fma(x, y, z); }
double vcc_math_fma(double x, double y, double z) { return math::fma(x, y, z); }

// For --fast-math. A function with no entry here has no shorter form.
VCC_UNARY(fast_exp)
VCC_UNARY(fast_log)
float vcc_math_fast_exp2f(float x) { return math::fast_exp2(x); }
float vcc_math_fast_log2f(float x) { return math::fast_log2(x); }
float vcc_math_fast_sinf(float x) { return math::fast_sin(x); }
float vcc_math_fast_cosf(float x) { return math::fast_cos(x); }
float vcc_math_fast_tanhf(float x) { return math::fast_tanh(x); }
float vcc_math_fast_powf(float x, float y) { return math::fast_pow(x, y); }
}
