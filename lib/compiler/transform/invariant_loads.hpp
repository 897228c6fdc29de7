// What no iteration of a region writes, a GPU can load through its read-only cache, and ahead of any store.
//
//   load float, ptr %x    ->    load float, ptr %x, !invariant.load
#pragma once

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

void mark_invariant_loads(llvm::Function& entry);

}  // namespace vcc::compiler
