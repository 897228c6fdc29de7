// From GPU kernels to SPIR-V for OpenCL, once legalise.hpp has had its way with them.
#pragma once

#include "compiler/codegen/target.hpp"

namespace vcc::compiler::spirv {

std::unique_ptr<Target> target(const Machine& machine);

}  // namespace vcc::compiler::spirv
