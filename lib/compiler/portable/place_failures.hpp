// Puts the file and the line of each `require` into its failure's format.
//
//   vcc_fail_at("/src/k.cpp", 12, text)    ->    vcc_fail("k.cpp:%d: %s", text, 12, 0, 0)
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

// With everything inlined.
void place_failures(llvm::Function& entry);

}  // namespace vcc::compiler
