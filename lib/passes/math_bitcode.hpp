// lib/math, compiled when vcc is built.
#pragma once

#include <string_view>

namespace vcc::passes {

std::string_view math_bitcode();

}  // namespace vcc::passes
