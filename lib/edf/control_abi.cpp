#include "edf/control_abi.hpp"

#include <algorithm>
#include <initializer_list>

namespace vcc::edf {
namespace {

bool is_one_of(std::string_view symbol, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, symbol) != names.end();
}

bool is_double_math(std::string_view symbol) {
  return is_one_of(
      symbol,
      {"acos",   "acosh",     "asin",   "asinh",  "atan",      "atan2",  "atanh",  "cbrt",      "ceil",      "cos",
       "cosh",   "copysign",  "erf",    "erfc",   "exp",       "exp10",  "exp2",   "expm1",     "fabs",      "fdim",
       "floor",  "fma",       "fmax",   "fmin",   "fmod",      "frexp",  "hypot",  "ilogb",     "ldexp",     "lgamma",
       "llrint", "llround",   "log",    "log10",  "log1p",     "log2",   "logb",   "lrint",     "lround",    "modf",
       "nan",    "nearbyint", "pow",    "remquo", "remainder", "rint",   "round",  "nextafter", "roundeven", "scalbln",
       "scalbn", "sin",       "sincos", "sinh",   "sqrt",      "tan",    "tanh",   "tgamma",    "trunc",     "cabs",
       "cacos",  "cacosh",    "carg",   "casin",  "catan",     "casinh", "catanh", "ccos",      "ccosh",     "cexp",
       "clog",   "cpow",      "cproj",  "csin",   "csinh",     "csqrt",  "ctan",   "ctanh"});
}

}  // namespace

bool is_importable(std::string_view symbol) {
  if (is_double_math(symbol) || (symbol.ends_with('f') && is_double_math(symbol.substr(0, symbol.size() - 1))))
    return true;
  return is_one_of(
      symbol, {"memcpy",        "memmove",      "memset",       "memcmp",       "bcmp",        "memchr",    "strlen",
               "__mulsc3",      "__muldc3",     "__divsc3",     "__divdc3",     "__powisf2",   "__powidf2", "__divti3",
               "__udivti3",     "__modti3",     "__umodti3",    "__floattisf",  "__floattidf", "__fixsfti", "__fixdfti",
               "__floatuntisf", "__fixunssfti", "__fixunsdfti", "__floatuntidf"});
}

}  // namespace vcc::edf
