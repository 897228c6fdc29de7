// Lowers LaneBuiltin::Dot to an instruction that is exact. x86's vpmaddubsw is not, since it saturates.
#pragma once

#include <llvm/IR/Function.h>

#include "edf/machine.hpp"

namespace vcc::compiler {

void lower_dot_products(llvm::Function& function, const edf::Machine& machine);

}  // namespace vcc::compiler
