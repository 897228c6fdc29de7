// Lowers the calls of ir/lane_builtins.hpp that are left in wide code. They stay calls until the last moment, because
// InstCombine and LICM would take a gather's base from its indices, and the code generator then needs 64-bit addresses.
#pragma once

#include <llvm/IR/Function.h>

#include "edf/machine.hpp"

namespace vcc::compiler {

void lower_lane_builtins(llvm::Function& function, const edf::Machine& machine);

// A NonNegative that was copied out of a body, with an address, has no meaning there.
void drop_lane_marks(llvm::Function& function);

// The code generator turns `store(select(m, x, load p), p)` into a masked store. Without mask registers that is several
// times slower, and a load of a local that follows one has to wait for it.
void keep_plain_stores(llvm::Function& function, const edf::Machine& machine);

}  // namespace vcc::compiler
