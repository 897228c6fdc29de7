// Each load of a stencil has its own prefetch, and many of those ask for one cache line. This keeps the first.
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

void merge_prefetches(llvm::Function& function);

}  // namespace vcc::compiler
