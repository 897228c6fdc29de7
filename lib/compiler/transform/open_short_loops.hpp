// Only a top-level region is cut into tasks. So one with a few iterations, each with long regions inside, becomes a
// plain loop of the control code, and those regions get the threads. Their counts must be constants.
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

void open_short_loops(llvm::Function& entry, Optimizer& optimizer);

}  // namespace vcc::compiler
