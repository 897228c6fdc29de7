// A GPU's kernel calls nothing, and has no vectors of the host's kind.
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// Inlines the linked libraries into the entry and its regions, and takes the regions' short vectors apart.
void flatten_for_gpu(llvm::Function& entry, Optimizer& optimizer);

}  // namespace vcc::compiler
