// The instructions that hold a body's running sum, from its first loop to its last.
//
//   s = bias; for c: { s += p; if (x) s += q; } use(s)    ->    start: bias;  additions: s + p, s + q;  result: use's
//   operand
#pragma once

#include <llvm/ADT/MapVector.h>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

struct SumChain {
  // Throws Illegal unless the body's loops carry one sum and otherwise only counters, have no effects, and nothing
  // reads the sum until it is complete. The body must be in loop-simplify form.
  // With `only`, the loops may carry other sums, and this is the one that that phi of `carried_values` holds.
  SumChain(llvm::Function& body, Analyses& analyses, std::optional<unsigned> only = std::nullopt);

  struct Addition {
    Values addend;  // one value, or the two factors of a fused multiply and add
    bool subtracts = false;

    // A select keeps the addition only if its condition has this value.
    llvm::SmallVector<std::pair<llvm::Value*, bool>, 1> kept_if = {};
  };

  llvm::BasicBlock* approach = nullptr;  // the last block that all ways to the loops pass
  llvm::Value* start = nullptr;
  llvm::MapVector<llvm::Instruction*, Addition> additions;  // in the order in which they run
  llvm::SmallVector<llvm::Use*> results;
};

// The phis of the loops' headers that are no counters, in order.
llvm::SmallVector<llvm::PHINode*> carried_values(Analyses& analyses);

// How a phi of a loop's header grows with each trip, or null if it is no counter.
const llvm::SCEV* counter_step(llvm::PHINode& phi, llvm::ScalarEvolution& evolution);

}  // namespace vcc::compiler
