// Control code runs ahead of its kernels, and so past a `require` that may fail in one of them. This makes it ask first
// wherever it could then crash or never end.
//
//   n / d    ->    if (d == 0 || d == -1) check(now); n / d
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler::gpu {

void add_check_points(llvm::Function& entry);

}  // namespace vcc::compiler::gpu
