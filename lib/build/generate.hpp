// From each kernel's portable entry to its machine code.
#pragma once

#include "build/kernels.hpp"

namespace vcc::build {

// Gives each kernel that has no problems an image for each of `levels`, or a problem.
void generate_code(Session& session, std::vector<BuiltKernel>& kernels, const std::vector<std::string>& levels);

}  // namespace vcc::build
