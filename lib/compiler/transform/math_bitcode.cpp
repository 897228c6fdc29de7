#include "compiler/transform/math_bitcode.hpp"

#include "support/embedded_file.hpp"

VCC_EMBED_FILE(math_library, "math.bc")

std::string_view vcc::compiler::math_bitcode() { return math_library(); }
