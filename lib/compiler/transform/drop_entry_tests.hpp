// LLVM puts a test before a loop that may be empty. A region needs none, and one would keep it from collapsing with
// the region around it, and from fusing with its neighbours.
//
//   if (n > 2) region(n - 2)    ->    region(n - 2)
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

void drop_entry_tests(llvm::Function& function, Optimizer& optimizer);

}  // namespace vcc::compiler
