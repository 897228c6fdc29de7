// lib/math, compiled when vcc is built.
#pragma once

#include <string_view>

namespace vcc::compiler {

std::string_view math_bitcode();

}  // namespace vcc::compiler
