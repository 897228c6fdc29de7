// A store that only adds to its cell, as that of `y[j] += x`.
#pragma once

#include <llvm/IR/Instructions.h>

namespace vcc::compiler {

// The load of that cell, which serves nothing else. Null if there is none, or the additions must keep their order.
llvm::LoadInst* updated_load(llvm::StoreInst& store);

// Whether it is one addition of integers, which an atomic can do.
bool is_count(llvm::StoreInst& store);
void make_atomic(llvm::StoreInst& count);

}  // namespace vcc::compiler
