// Brings a scalar function into the form that widen.hpp reads: two-way branches, natural loops in LCSSA
// form, and private memory addressed by lane. A branch to a failure also becomes straight-line code, since no lane goes
// on after one, and what follows it then needs no mask:
//
//   br %bad, label %fail, label %next    ->    call @vcc.fail_if(%bad, ...); br label %next
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// In instructions.
inline constexpr unsigned largest_widened_body = 8000;

// Throws Illegal if the function cannot be widened.
void prepare_for_lanes(llvm::Function& function, unsigned lanes, Optimizer& optimizer);

}  // namespace vcc::compiler
