// The floating-point formats, and the small operations that every family is written in.
#pragma once

#include <stdint.h>

#include "math/coefficients.hpp"
#include "math/target.hpp"

namespace vcc::math {

template <class T>
inline constexpr bool is_float = sizeof(T) == sizeof(float);

// A constant that differs between the two formats.
template <class T>
consteval T per_format(float for_float, double for_double) {
  return is_float<T> ? T(for_float) : T(for_double);
}

inline uint32_t to_bits(float x) { return __builtin_bit_cast(uint32_t, x); }
inline uint64_t to_bits(double x) { return __builtin_bit_cast(uint64_t, x); }
inline float from_bits(uint32_t bits) { return __builtin_bit_cast(float, bits); }
inline double from_bits(uint64_t bits) { return __builtin_bit_cast(double, bits); }

template <class T>
using Bits = decltype(to_bits(T()));

template <class T>
struct Format {
  static constexpr int width = sizeof(T) * 8;
  static constexpr int fraction_width = is_float<T> ? 23 : 52;
  static constexpr int bias = is_float<T> ? 127 : 1023;
  static constexpr Bits<T> fraction_mask = (Bits<T>{1} << fraction_width) - 1;
  static constexpr T min_normal = per_format<T>(0x1p-126f, 0x1p-1022);
  static constexpr T epsilon = per_format<T>(0x1p-23f, 0x1p-52);
  // Adding this rounds to an integer and leaves it in the low bits, with no conversion instruction.
  static constexpr T rounder = T(1.5) / epsilon;
};

// The last member of a struct that holds two numbers. Its destructor makes the struct travel through memory, which
// dissolves on inlining; the x86-64 ABI would pack two floats into a <2 x float>, which stays and cannot be widened.
struct Unpacked {
  ~Unpacked() {}
};

template <class T>
inline constexpr T infinity = T(__builtin_inf());
template <class T>
inline constexpr T not_a_number = T(__builtin_nan(""));
template <class T>
inline constexpr T ln2 = T(0.693147180559945309417);
template <class T>
inline constexpr T log2_e = T(1.442695040888963407360);

// clang-format off
template <class T> T abs(T x) { return __builtin_elementwise_abs(x); }
template <class T> T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
template <class T> T rint(T x) { return __builtin_elementwise_rint(x); }
template <class T> T trunc(T x) { return __builtin_elementwise_trunc(x); }
template <class T> T copysign(T magnitude, T sign) { return __builtin_elementwise_copysign(magnitude, sign); }
template <class T> bool sign_bit(T x) { return __builtin_signbit(x); }
template <class T> bool is_nan(T x) { return __builtin_isnan(x); }
template <class T> bool is_finite(T x) { return abs(x) < infinity<T>; }

// These keep a NaN in x, and each comparison is one x86 instruction, which fmin and fmax are not.
template <class T> T at_most(T x, T high) { return high < x ? high : x; }
template <class T> T at_least(T x, T low) { return low > x ? low : x; }
template <class T> T clamp(T x, T low, T high) { return at_most(at_least(x, low), high); }
// clang-format on

template <class T>
bool is_positive_normal(T x) {
  const Bits<T> lowest = to_bits(Format<T>::min_normal);
  return to_bits(x) - lowest < to_bits(infinity<T>) - lowest;
}

// 2^n, for an n within the normal range.
template <class T>
T power_of_two(int n) {
  return from_bits(static_cast<Bits<T>>(n + Format<T>::bias) << Format<T>::fraction_width);
}

// Fused where the device can. Every error bound holds either way.
template <class T>
T mul_add(T a, T b, T c) {
#pragma clang fp contract(on)
  return a * b + c;
}

// Only under vcc_math_has_fma(): elsewhere it becomes a call of the C library.
template <class T>
T hardware_fma(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}

// Only under vcc_math_has_scale().
inline float hardware_scale(float x, float n) { return vcc_math_scale_f32(x, n); }
inline double hardware_scale(double x, double n) { return vcc_math_scale_f64(x, n); }

// factor * (c[First] + c[First + Step] x + ...). Unrolled by the template, so no table is left to load from.
template <int First, int Step, class T, int Count>
T horner(T x, const T (&c)[Count], T factor) {
  if constexpr (First + Step >= Count) {
    return c[First] * factor;
  } else {
    return mul_add(horner<First + Step, Step>(x, c, factor), x, c[First] * factor);
  }
}

// factor * (c[0] + c[1] x + ...), where the factor is a constant power of two and costs nothing.
template <class T, int Count>
T polynomial(T x, const T (&c)[Count], T factor = 1) {
  if constexpr (Count < 10) {
    return horner<0, 1>(x, c, factor);
  } else {
    // One long chain of dependent operations leaves the vector units idle, so the small terms run as two.
    const T square = x * x;
    const T tail = mul_add(horner<2, 2>(square, c, factor), x, horner<1, 2>(square, c, factor));
    return mul_add(tail, x, c[0] * factor);
  }
}

// x + x^3 P(x^2), given x^2.
template <class T, int Count>
T odd_polynomial(T x, T square, const T (&c)[Count]) {
  return mul_add(x * square, polynomial(square, c), x);
}

}  // namespace vcc::math
