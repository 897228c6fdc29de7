// Where LLVM carries a counter round its loop twice, once widened or a trip behind, computes the copy from the counter.
//
//   i = phi(0, i + 1);  wide = phi(0, zext(i + 1))    ->    i = phi(0, i + 1);  wide = zext(i)
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

void merge_counters(llvm::Function& function);

}  // namespace vcc::compiler
