// Rewrites a body so that each value is a formula, which can be computed anywhere for any indices and trips. A branch
// becomes conditions, a phi after it a select, and a counter a function of its loop's *position*. The body can then be
// read, and no longer run.
//
//   for (k = i + 1; k < n; ++k) x = a[k]    ->    x = a[position]    under the condition i + 1 <= position < n
#pragma once

#include <bitset>

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using Axes = std::bitset<region_axes>;

// A loop takes the positions from `first`, one for each trip. Where its trips follow an index, it is *ragged*, and its
// own counter is the position, so that the iterations agree on what a position means.
struct CountedLoop {
  llvm::Value* position;
  llvm::Value* first;
  llvm::Value* trips;  // 0 or more
  std::optional<unsigned> ragged_axis;
};

class Formulas {
 public:
  // Each loop must leave at its latch. Throws Illegal if its trips follow from more than the captures and one index.
  Formulas(llvm::Function& body, Analyses& analyses);

  const CountedLoop& counted(const llvm::Loop* loop) const { return loops_.at(loop); }

  // The block runs where all of these hold, at the positions that its loops take in some iteration.
  const Values& conditions(const llvm::BasicBlock* block) const { return conditions_.at(block); }

  // Adds what it takes for `condition` to have this value, as finely split as can be.
  void add_conditions(Values& conditions, llvm::Value* condition, bool holds, llvm::BasicBlock& block);

  // The indices that the value depends on.
  Axes axes_of(const llvm::Value* value);

  Polynomial polynomial_of(const llvm::Value* value) { return addresses_.of(value); }

  // Whether it takes only arithmetic on the captures and these indices.
  static bool needs_only(const llvm::Value* value, Axes axes);

 private:
  struct Counter {
    llvm::PHINode* phi;
    llvm::Value* step;
  };
  struct Walk {
    llvm::Value* last_trip;
    llvm::SmallVector<Counter> counters;
  };

  static Walk read_walk(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);
  void enter(const llvm::Loop& loop, const Walk& walk);
  Values crossing(llvm::BasicBlock& from, const llvm::BasicBlock& to);
  void join(llvm::BasicBlock& block, bool is_certain);

  Analyses& analyses_;
  Addresses addresses_;
  std::map<const llvm::Loop*, CountedLoop> loops_;
  std::map<const llvm::BasicBlock*, Values> conditions_;
  llvm::DenseMap<const llvm::Value*, Axes> axes_;
};

}  // namespace vcc::compiler
