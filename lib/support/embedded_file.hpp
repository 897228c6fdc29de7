// A file that the build has made, as bytes in this library.
#pragma once

#include <string_view>

// Defines `static std::string_view name()`. The assembler finds the file through the include path.
#define VCC_EMBED_FILE(name, file)                                                                      \
  asm(".pushsection .rodata\n.balign 16\nvcc_" #name "_begin:\n.incbin \"" file "\"\nvcc_" #name        \
      "_end:\n.popsection");                                                                            \
  extern "C" __attribute__((visibility("hidden"))) const char vcc_##name##_begin[], vcc_##name##_end[]; \
  static std::string_view name() { return {vcc_##name##_begin, vcc_##name##_end}; }
