// The `hexagon` target: Qualcomm's NPU, with 32-bit pointers and 128-byte HVX vectors.
#pragma once

#include "compiler/codegen/target.hpp"

namespace vcc::compiler::hexagon {

std::unique_ptr<Target> target(const Machine& machine);

}  // namespace vcc::compiler::hexagon
