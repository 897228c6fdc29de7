// Unrolls loops that LLVM finds too long, where rows that run together will then share their loads.
//
//   for (d = -2; d <= 2; ++d) sum += x[i + d][j]    ->    sum += x[i - 2][j]; ...; sum += x[i + 2][j]
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// A copy of `body` with all its loops unrolled. Null if one has no constant count, or the copy would have more than
// about `most_instructions` that do not merely make addresses.
llvm::Function* without_loops(llvm::Function& body, unsigned most_instructions, Optimizer& optimizer);

}  // namespace vcc::compiler
