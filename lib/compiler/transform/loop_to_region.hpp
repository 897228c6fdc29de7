// Cuts a plain loop whose trips are independent out of its function, as a region.
//
//   for (p = a; p != a + n; ++p) s += *p;    ->    total = 0; region(n, &total) { *partial += a[index] }; s += total
#pragma once

#include "compiler/analysis/carried.hpp"

namespace vcc::compiler {

struct ParallelLoop {
  llvm::BasicBlock* header;
  llvm::Value* count;                                                   // these values are all there before the loop
  llvm::SmallVector<std::pair<llvm::PHINode*, llvm::Value*>> counters;  // each with its step
  std::vector<Reduction> reductions;
  llvm::SmallVector<llvm::AllocaInst*> locals;  // of which each trip has its own
};

// Whether every way from this block ends in a failure, and soon.
bool only_fails(llvm::BasicBlock* block);

// The loop must be in loop-simplify and LCSSA form, and leave at its latch or by failing. Returns the region's call.
llvm::CallInst& loop_to_region(const ParallelLoop& loop);

}  // namespace vcc::compiler
