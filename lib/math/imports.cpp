// What `native` code takes from the process, for a device that has no C library. It is bitcode for the host, like the
// kernel that calls it, so the two agree on how a size or a complex number is passed.
//
// The complex functions use the textbook formulas, in double. They do not scale against overflow and underflow, or
// follow all of Annex G's table for infinities.
#include <stddef.h>

namespace {

struct Complex {
  double re;
  double im;
};

constexpr double half_pi = 1.57079632679489661923;

Complex operator+(Complex a, double b) { return {a.re + b, a.im}; }
Complex operator-(Complex a) { return {-a.re, -a.im}; }
Complex times_i(Complex z) { return {-z.im, z.re}; }
Complex over_i(Complex z) { return {z.im, -z.re}; }
double magnitude(Complex z) { return __builtin_hypot(z.re, z.im); }
bool is_infinite(Complex z) { return __builtin_isinf(z.re) != 0 || __builtin_isinf(z.im) != 0; }
bool is_finite(Complex z) { return __builtin_isfinite(z.re) != 0 && __builtin_isfinite(z.im) != 0; }
bool is_all_nan(Complex z) { return __builtin_isnan(z.re) != 0 && __builtin_isnan(z.im) != 0; }

// Which way an infinite number points. A NaN beside an infinity, or in the other factor, counts as zero.
Complex direction(Complex z) {
  const auto part = [infinite = is_infinite(z)](double x) {
    return __builtin_isinf(x) != 0               ? __builtin_copysign(1.0, x)
           : infinite || __builtin_isnan(x) != 0 ? __builtin_copysign(0.0, x)
                                                 : x;
  };
  return {part(z.re), part(z.im)};
}

Complex plain_product(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
Complex scaled(Complex z, double factor) { return {z.re * factor, z.im * factor}; }

Complex product(Complex a, Complex b) {
  const Complex plain = plain_product(a, b);
  if (!is_all_nan(plain) || (!is_infinite(a) && !is_infinite(b))) return plain;
  return scaled(plain_product(direction(a), direction(b)), __builtin_inf());
}

Complex quotient(Complex a, Complex b) {
  if (b.re == 0 && b.im == 0) return scaled(a, __builtin_copysign(__builtin_inf(), b.re));
  if (is_infinite(a) && is_finite(b)) return scaled(plain_product(direction(a), {b.re, -b.im}), __builtin_inf());
  if (is_finite(a) && is_infinite(b)) return scaled(plain_product(a, direction({b.re, -b.im})), 0);
  // Smith's method, which squares nothing.
  if (__builtin_fabs(b.re) < __builtin_fabs(b.im)) {
    a = over_i(a);
    b = over_i(b);
  }
  const double ratio = b.im / b.re;
  const double divisor = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

Complex proj(Complex z) { return is_infinite(z) ? Complex{__builtin_inf(), __builtin_copysign(0.0, z.im)} : z; }

Complex exp(Complex z) {
  // As for a power of zero, whose logarithm leaves no angle.
  if (z.re == -__builtin_inf() && !is_finite({0, z.im})) return {0, 0};
  const double size = __builtin_exp(z.re);
  return {size * __builtin_cos(z.im), z.im == 0 ? z.im : size * __builtin_sin(z.im)};
}

Complex log(Complex z) {
  const double size = magnitude(z);
  const double larger = __builtin_fmax(__builtin_fabs(z.re), __builtin_fabs(z.im));
  const double smaller = __builtin_fmin(__builtin_fabs(z.re), __builtin_fabs(z.im));
  const bool is_near_one = size > 0.7 && size < 1.4;
  return {is_near_one ? __builtin_log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2 : __builtin_log(size),
          __builtin_atan2(z.im, z.re)};
}

Complex sqrt(Complex z) {
  if (z.re == 0 && z.im == 0) return {0, z.im};
  if (__builtin_isinf(z.im) != 0) return {__builtin_inf(), z.im};
  const double larger = __builtin_sqrt(__builtin_fabs(z.re) / 2 + magnitude(scaled(z, 0.5)));
  const double smaller = __builtin_fabs(z.im) / (2 * larger);
  return {z.re >= 0 ? larger : smaller, __builtin_copysign(z.re >= 0 ? smaller : larger, z.im)};
}

Complex pow(Complex base, Complex exponent) { return exp(product(exponent, log(base))); }

Complex sinh(Complex z) {
  return {__builtin_sinh(z.re) * __builtin_cos(z.im), __builtin_cosh(z.re) * __builtin_sin(z.im)};
}
Complex cosh(Complex z) {
  return {__builtin_cosh(z.re) * __builtin_cos(z.im), __builtin_sinh(z.re) * __builtin_sin(z.im)};
}

Complex tanh(Complex z) {
  const double sine = __builtin_sin(z.im);
  const double cosine = __builtin_cos(z.im);
  if (__builtin_fabs(z.re) > 20)
    return {__builtin_copysign(1.0, z.re), 4 * sine * cosine * __builtin_exp(-2 * __builtin_fabs(z.re))};
  const double hyperbolic = __builtin_sinh(z.re);
  const double divisor = hyperbolic * hyperbolic + cosine * cosine;
  return {hyperbolic * __builtin_cosh(z.re) / divisor, sine * cosine / divisor};
}

Complex sin(Complex z) { return over_i(sinh(times_i(z))); }
Complex cos(Complex z) { return cosh(times_i(z)); }
Complex tan(Complex z) { return over_i(tanh(times_i(z))); }

// Kahan's forms, which put the branch cuts and the signs of zeros where C has them.
Complex asin(Complex z) {
  const Complex below = sqrt(-z + 1);
  const Complex above = sqrt(z + 1);
  return {__builtin_atan2(z.re, below.re * above.re - below.im * above.im),
          __builtin_asinh(below.re * above.im - below.im * above.re)};
}

Complex acos(Complex z) {
  const Complex below = sqrt(-z + 1);
  const Complex above = sqrt(z + 1);
  return {2 * __builtin_atan2(below.re, above.re), __builtin_asinh(above.re * below.im - above.im * below.re)};
}

Complex acosh(Complex z) {
  const Complex angle = acos(z);
  return {__builtin_fabs(angle.im), __builtin_copysign(angle.re, z.im)};
}

Complex atanh(Complex z) {
  if (is_infinite(z)) return {__builtin_copysign(0.0, z.re), __builtin_copysign(half_pi, z.im)};
  const double x = __builtin_fabs(z.re);
  return {__builtin_copysign(__builtin_log1p(4 * x / ((1 - x) * (1 - x) + z.im * z.im)) / 4, z.re),
          __builtin_atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

Complex asinh(Complex z) { return over_i(asin(times_i(z))); }
Complex atan(Complex z) { return over_i(atanh(times_i(z))); }

template <class Real>
using Builtin = decltype(__builtin_complex(Real(), Real()));

template <class Value>
Complex from(Value z) {
  return {__real__ z, __imag__ z};
}

template <class Real>
Builtin<Real> to(Complex z) {
  return __builtin_complex(static_cast<Real>(z.re), static_cast<Real>(z.im));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): these names are C's.
extern "C" {

#define VCC_UNARY(name, f, Real) \
  Builtin<Real> c##name##f(Builtin<Real> z) { return to<Real>(name(from(z))); }

// clang-format off
#define VCC_FUNCTIONS(f, mode, Real)                                                                                  \
  VCC_UNARY(exp, f, Real) VCC_UNARY(log, f, Real) VCC_UNARY(sqrt, f, Real) VCC_UNARY(proj, f, Real)                   \
  VCC_UNARY(sin, f, Real) VCC_UNARY(cos, f, Real) VCC_UNARY(tan, f, Real)                                             \
  VCC_UNARY(sinh, f, Real) VCC_UNARY(cosh, f, Real) VCC_UNARY(tanh, f, Real)                                          \
  VCC_UNARY(asin, f, Real) VCC_UNARY(acos, f, Real) VCC_UNARY(atan, f, Real)                                          \
  VCC_UNARY(asinh, f, Real) VCC_UNARY(acosh, f, Real) VCC_UNARY(atanh, f, Real)                                       \
  Real cabs##f(Builtin<Real> z) { return __builtin_hypot##f(__real__ z, __imag__ z); }                                \
  Real carg##f(Builtin<Real> z) { return __builtin_atan2##f(__imag__ z, __real__ z); }                                \
  Builtin<Real> cpow##f(Builtin<Real> a, Builtin<Real> b) { return to<Real>(pow(from(a), from(b))); }                 \
  Builtin<Real> __mul##mode##c3(Real a, Real b, Real c, Real d) { return to<Real>(product({a, b}, {c, d})); }         \
  Builtin<Real> __div##mode##c3(Real a, Real b, Real c, Real d) { return to<Real>(quotient({a, b}, {c, d})); }        \
  Real nan##f(const char*) { return __builtin_nan##f(""); }
// clang-format on
VCC_FUNCTIONS(f, s, float)
VCC_FUNCTIONS(, d, double)

int memcmp(const void* left, const void* right, size_t size) {
  for (size_t i = 0; i < size; ++i)
    if (const int difference = static_cast<const unsigned char*>(left)[i] - static_cast<const unsigned char*>(right)[i])
      return difference;
  return 0;
}

int bcmp(const void* left, const void* right, size_t size) { return memcmp(left, right, size); }

// C++ has two overloads of this name.
const void* find_byte(const void* bytes, int value, size_t size) asm("memchr");
const void* find_byte(const void* bytes, int value, size_t size) {
  for (const auto* at = static_cast<const unsigned char*>(bytes); size > 0; ++at, --size)
    if (*at == static_cast<unsigned char>(value)) return at;
  return nullptr;
}

size_t strlen(const char* text) {
  size_t size = 0;
  while (text[size] != '\0') ++size;
  return size;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
