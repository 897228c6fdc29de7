// Computes in 64 bits the indices that the source computes in 32, where they cannot wrap. Their steps then show.
//
//   x[zext(i * w + j)]    ->    x[trip(i) * zext(w) + trip(j)]
#pragma once

#include "compiler/analysis/prover.hpp"

namespace vcc::compiler {

// The 64-bit counters that formulas need, made as they are asked for.
class Trips {
 public:
  llvm::Value* operator()(llvm::BasicBlock* header);
  llvm::PHINode* existing(llvm::BasicBlock* header) const { return counters_.lookup(header); }

 private:
  llvm::DenseMap<llvm::BasicBlock*, llvm::PHINode*> counters_;
};

class ExactIndices {
 public:
  // Finds those in `blocks` that follow a trip of one of the `parallel` loops, or a region's index. The prover may gain
  // assumptions that are likely to hold.
  ExactIndices(llvm::ArrayRef<llvm::BasicBlock*> blocks, llvm::ArrayRef<llvm::BasicBlock*> parallel, Prover& prover);

  // True if there was one.
  bool rewrite(Trips& trips) const;

 private:
  const ExactValues& values_;
  llvm::SmallVector<std::pair<llvm::Use*, Formula>> indices_;
};

// For a region's body, with no assumptions.
bool make_indices_exact(llvm::Function& body);

}  // namespace vcc::compiler
