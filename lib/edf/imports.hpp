// The functions that an image may take from the process that loads it.
#pragma once

// clang-format off
#define VCC_FOR_EACH_MATH_IMPORT(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atan2) X(atanh) X(cabs) X(cacos) X(cacosh) X(carg) X(casin) \
  X(casinh) X(catan) X(catanh) X(cbrt) X(ccos) X(ccosh) X(ceil) X(cexp) X(clog) X(copysign) X(cos) X(cosh) X(cpow) \
  X(cproj) X(csin) X(csinh) X(csqrt) X(ctan) X(ctanh) X(erf) X(erfc) X(exp) X(exp10) X(exp2) X(expm1) X(fabs) \
  X(fdim) X(floor) X(fma) X(fmax) X(fmin) X(fmod) X(frexp) X(hypot) X(ilogb) X(ldexp) X(lgamma) X(llrint) \
  X(llround) X(log) X(log10) X(log1p) X(log2) X(logb) X(lrint) X(lround) X(modf) X(nan) X(nearbyint) X(nextafter) \
  X(pow) X(remainder) X(remquo) X(rint) X(round) X(roundeven) X(scalbln) X(scalbn) X(sin) X(sincos) X(sinh) \
  X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)

#define VCC_FOR_EACH_OTHER_IMPORT(X) \
  X(memcpy) X(memmove) X(memset) X(memcmp) X(bcmp) X(memchr) X(strlen) X(__mulsc3) X(__muldc3) X(__divsc3) \
  X(__divdc3) X(__powisf2) X(__powidf2) X(__divti3) X(__udivti3) X(__modti3) X(__umodti3) X(__floattisf) \
  X(__floattidf) X(__fixsfti) X(__fixdfti) X(__floatuntisf) X(__fixunssfti) X(__fixunsdfti) X(__floatuntidf)
// clang-format on

// Calls VCC_IMPORT(name) for each, the float forms of the math functions included.
#define VCC_IMPORT_BOTH_FORMS(name) VCC_IMPORT(name) VCC_IMPORT(name##f)
#define VCC_FOR_EACH_IMPORT VCC_FOR_EACH_MATH_IMPORT(VCC_IMPORT_BOTH_FORMS) VCC_FOR_EACH_OTHER_IMPORT(VCC_IMPORT)
