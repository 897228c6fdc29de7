// The readers of files that may be damaged. Whatever the bytes, each must return, or else throw a vcc::Error.
#pragma once

#include <string_view>

namespace vcc::test {

// These catch that error, and return whether the bytes were accepted.
bool read_edf(std::string_view bytes);
bool read_cache(std::string_view bytes);
bool read_npy(std::string_view bytes);

}  // namespace vcc::test
