// libFuzzer's entry, for the reader that the build names.
#include <cstdint>

#include "fuzz/readers.hpp"

#ifndef READER
#define READER read_edf
#endif

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  vcc::test::READER({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
