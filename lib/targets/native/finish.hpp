// The last steps before code generation, for a module whose regions are all lowered.
#pragma once

#include "targets/native/machine.hpp"

namespace vcc::targets::native {

// Cleans up after our passes, lets LLVM vectorize the plain loops, and supplies the level's own instructions.
void finish(llvm::Module& module, const Level& level, llvm::TargetMachine& machine);

}  // namespace vcc::targets::native
