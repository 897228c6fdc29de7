// What LLVM's Hexagon code calls where the processor has no instruction. No library of these is packaged, so this is
// compiled for Hexagon when vcc is built, and each image gets those that it needs.
#include <stddef.h>

#include "math/soft_float.hpp"

namespace {

using namespace vcc::math::soft;

template <class Integer>
struct Division {
  Integer quotient;
  Integer remainder;
};

// Dividing by zero is a fault, as it is on the host.
template <class Unsigned>
Division<Unsigned> divide_unsigned(Unsigned dividend, Unsigned divisor) {
  if (divisor == 0) __builtin_trap();
  Division<Unsigned> result{0, dividend};
  if (dividend < divisor) return result;
  for (int shift = __builtin_clzg(divisor) - __builtin_clzg(dividend); shift >= 0; --shift) {
    const bool fits = result.remainder >= divisor << shift;
    result = {2 * result.quotient + (fits ? 1 : 0), result.remainder - (fits ? divisor << shift : 0)};
  }
  return result;
}

template <class Unsigned, class Signed>
Division<Signed> divide_signed(Signed dividend, Signed divisor) {
  const auto negated_if = [](bool condition, Unsigned value) { return condition ? 0 - value : value; };
  const auto [quotient, remainder] =
      divide_unsigned(negated_if(dividend < 0, dividend), negated_if(divisor < 0, divisor));
  return {static_cast<Signed>(negated_if((dividend < 0) != (divisor < 0), quotient)),
          static_cast<Signed>(negated_if(dividend < 0, remainder))};
}

template <class Real>
Real power(Real base, int exponent) {
  Real result = 1;
  for (int rest = exponent; rest != 0; rest /= 2, base *= base)
    if (rest % 2 != 0) result *= base;
  return exponent < 0 ? 1 / result : result;
}

using Chunk [[gnu::may_alias]] = uint64_t;

bool are_aligned(const void* first, const void* second) {
  return (reinterpret_cast<uintptr_t>(first) | reinterpret_cast<uintptr_t>(second)) % sizeof(Chunk) == 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): these names are LLVM's.
extern "C" {

#define VCC_DIVISIONS(suffix, Signed, Unsigned)                                                       \
  Unsigned __hexagon_udiv##suffix(Unsigned a, Unsigned b) { return divide_unsigned(a, b).quotient; }  \
  Unsigned __hexagon_umod##suffix(Unsigned a, Unsigned b) { return divide_unsigned(a, b).remainder; } \
  Signed __hexagon_div##suffix(Signed a, Signed b) { return divide_signed<Unsigned>(a, b).quotient; } \
  Signed __hexagon_mod##suffix(Signed a, Signed b) { return divide_signed<Unsigned>(a, b).remainder; }
VCC_DIVISIONS(si3, int32_t, uint32_t)
VCC_DIVISIONS(di3, int64_t, uint64_t)

double __hexagon_muldf3(double a, double b) { return multiply(a, b); }
double __hexagon_divdf3(double a, double b) { return divide(a, b); }
float __hexagon_divsf3(float a, float b) { return divide(a, b); }
float __hexagon_sqrtf(float x) { return square_root(x); }
double __hexagon_sqrtdf2(double x) { return square_root(x); }
float __powisf2(float base, int exponent) { return power(base, exponent); }
double __powidf2(double base, int exponent) { return power(base, exponent); }

#define VCC_REAL_FUNCTIONS(f, Real)                                            \
  Real sqrt##f(Real x) { return square_root(x); }                              \
  Real trunc##f(Real x) { return to_whole(x, Toward::Zero); }                  \
  Real floor##f(Real x) { return to_whole(x, Toward::Below); }                 \
  Real ceil##f(Real x) { return to_whole(x, Toward::Above); }                  \
  Real rint##f(Real x) { return to_whole(x, Toward::Nearest); }                \
  Real nearbyint##f(Real x) { return to_whole(x, Toward::Nearest); }           \
  Real roundeven##f(Real x) { return to_whole(x, Toward::Nearest); }           \
  Real fabs##f(Real x) { return __builtin_fabs##f(x); }                        \
  Real copysign##f(Real x, Real y) { return __builtin_copysign##f(x, y); }     \
  Real fmin##f(Real x, Real y) { return y < x || Number(x).is_nan() ? y : x; } \
  Real fmax##f(Real x, Real y) { return y > x || Number(x).is_nan() ? y : x; }
VCC_REAL_FUNCTIONS(f, float)
VCC_REAL_FUNCTIONS(, double)

// It goes forward, which memmove relies on.
void* memcpy(void* to, const void* from, size_t size) {
  size_t done = 0;
  if (are_aligned(to, from))
    for (; done + sizeof(Chunk) <= size; done += sizeof(Chunk))
      static_cast<Chunk*>(to)[done / sizeof(Chunk)] = static_cast<const Chunk*>(from)[done / sizeof(Chunk)];
  for (; done < size; ++done) static_cast<char*>(to)[done] = static_cast<const char*>(from)[done];
  return to;
}

void* __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(void* to, const void* from, size_t size) {
  return memcpy(to, from, size);
}

void* memmove(void* to, const void* from, size_t size) {
  if (reinterpret_cast<uintptr_t>(to) <= reinterpret_cast<uintptr_t>(from)) return memcpy(to, from, size);
  while (size-- > 0) static_cast<char*>(to)[size] = static_cast<const char*>(from)[size];
  return to;
}

void* memset(void* to, int value, size_t size) {
  size_t done = 0;
  if (are_aligned(to, to))
    for (; done + sizeof(Chunk) <= size; done += sizeof(Chunk))
      static_cast<Chunk*>(to)[done / sizeof(Chunk)] = static_cast<uint8_t>(value) * 0x0101010101010101U;
  for (; done < size; ++done) static_cast<char*>(to)[done] = static_cast<char>(value);
  return to;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
