// Gives LLVM's loop vectorizer and unroller the loops that vcc has not widened itself, less those that LLVM 22 is known
// to get wrong. docs/llvm-faults.md lists them.
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// Notes in the function which of the source's loops were vectorized (passes/plain_loops.hpp).
void optimise_plain_loops(llvm::Function& function, Optimizer& optimizer);

}  // namespace vcc::compiler
