#include "passes/math_bitcode.hpp"

// The assembler finds math.bc through the include path.
asm(R"(
  .pushsection .rodata
  .balign 16
vcc_math_bitcode_begin:
  .incbin "math.bc"
vcc_math_bitcode_end:
  .popsection
)");

extern "C" __attribute__((visibility("hidden"))) const char vcc_math_bitcode_begin[], vcc_math_bitcode_end[];

std::string_view vcc::passes::math_bitcode() { return {vcc_math_bitcode_begin, vcc_math_bitcode_end}; }
