// Brings a scalar function into the form that the lane vectorizer reads: two-way branches, natural loops in LCSSA
// form, and private memory addressed by lane. A branch to a failure also becomes straight-line code, since no lane goes
// on after one, and what follows it then needs no mask:
//
//   br %bad, label %fail, label %next    ->    call @vcc.fail_if(%bad, ...); br label %next
#pragma once

#include <string>

#include "passes/optimizer.hpp"

namespace vcc::lanes {

// In instructions.
inline constexpr unsigned largest_widened_body = 8000;

// Returns why the function cannot be widened, or "".
std::string prepare_for_lanes(llvm::Function& function, unsigned lanes, passes::Optimizer& optimizer);

}  // namespace vcc::lanes
