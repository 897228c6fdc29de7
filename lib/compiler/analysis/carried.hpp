// The values that a plain loop carries from one trip to the next, if they do not tie its trips to their order: counters
// and reductions.
//
//   s += x[i]        best = min(best, x[i])        if (x[i] < best) best = x[i], where = i        if (...) found = true
#pragma once

#include "compiler/ir/analyses.hpp"

namespace vcc::compiler {

struct Reduction {
  enum Kind {
    Operation,  // `operation` is an opcode
    Intrinsic,  // `operation` is a minimum's or a maximum's intrinsic
    Extreme,    // a value replaces it where `predicate` holds of the two
    Assignment  // it may become one value that is the same on every trip
  };

  llvm::PHINode* phi;
  Kind kind = Operation;
  unsigned operation = 0;
  llvm::CmpInst::Predicate predicate = llvm::CmpInst::BAD_ICMP_PREDICATE;

  // Of equal extremes the first must win, if they may be zeros of two signs, or other values go with them.
  bool is_ranked = false;
  llvm::SmallVector<llvm::PHINode*, 1> companions = {};

  // They lose their promises not to wrap, since a part of the trips may.
  llvm::SmallVector<llvm::Instruction*> steps = {};
};

struct Carried {
  // The loop must be in loop-simplify and LCSSA form. Throws Illegal if it carries or leaves behind any other value.
  Carried(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

  llvm::SmallVector<llvm::PHINode*> counters;
  std::vector<Reduction> reductions;
};

}  // namespace vcc::compiler
