// Writes `undef` to a variable where its life begins inside a loop. LLVM promotes it to a register as if it lived on,
// so one that is set in parts, or under a condition, would seem to carry a value from one iteration to the next.
//
//   for (...) { Vec2 v; v.x = a; v.y = b; }    ->    for (...) { Vec2 v = undef; v.x = a; v.y = b; }
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::compiler {

// On Clang's IR, with its names.
void forget_dead_values(llvm::Function& function);

}  // namespace vcc::compiler
