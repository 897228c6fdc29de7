// The `hexagon` target: Qualcomm's NPU, with 32-bit pointers and 128-byte HVX vectors.
#pragma once

#include "targets/backend.hpp"

namespace vcc::targets::hexagon {

// Throws vcc::Error for an unknown level.
std::unique_ptr<Backend> backend(const std::string& level);

}  // namespace vcc::targets::hexagon
