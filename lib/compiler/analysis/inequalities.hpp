// Whether some inequalities over the integers can all hold, by Fourier-Motzkin elimination.
//
// isl would do this exactly, but a libLLVM with Polly in it exports its own isl under the same names. LLVM's
// ConstraintSystem does not round, and so cannot show that 2 i = 2 j + 1 has no solution.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

#include "compiler/analysis/polynomial.hpp"

namespace vcc::compiler {

// Over numbered variables. Its factors are signed, and its value is exact.
using Formula = PolynomialOf<unsigned>;

// Each is at least 0.
using Facts = std::vector<Formula>;

// False only if they cannot. A product of variables counts as a variable of its own.
bool may_hold(llvm::ArrayRef<Formula> facts);

}  // namespace vcc::compiler
