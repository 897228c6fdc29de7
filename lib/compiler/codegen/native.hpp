// The `native` target: the instruction sets of the host's own processor, x86-64 or AArch64.
#pragma once

#include "compiler/codegen/target.hpp"

namespace vcc::compiler {

std::unique_ptr<Target> native_target(const Machine& machine, bool for_this_processor);

}  // namespace vcc::compiler
