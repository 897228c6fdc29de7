// Gives a length that grows by the outcome of a test the form in which analysis/append_loops.hpp finds it. Compaction
// by prefix_sum has the first form.
//
//   if (c) list[n] = x;  n += c;    ->    if (c) { list[n] = x;  ++n; }
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

void expose_appends(llvm::Function& function);

}  // namespace vcc::compiler
