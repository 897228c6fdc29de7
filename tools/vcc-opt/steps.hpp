// The transformations that a schedule calls for. In a build, an emitter applies them to copies of a region's body. Here
// each can run alone, on the function named @body, with the sizes of a schedule.
#pragma once

#include <span>

#include "compiler/compilation.hpp"

namespace vcc::opt {

struct Step {
  std::string_view name;
  void (*run)(llvm::Function& body, const compiler::Schedule& schedule, compiler::Compilation& compilation);
};

std::span<const Step> steps();

}  // namespace vcc::opt
