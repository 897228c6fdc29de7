// The code generator for each machine.
#pragma once

#include "compiler/codegen/target.hpp"

namespace vcc::compiler {

// Code for this very processor uses all its instructions and its timings. That holds only at its best level, since a
// user who asks for a lower one means it.
enum class Audience { AnyProcessor, ThisProcessor };

std::unique_ptr<Target> target_for(const Machine& machine, Audience audience = Audience::AnyProcessor);

}  // namespace vcc::compiler
