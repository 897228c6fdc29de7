// Finds the regions that may run inside the tasks of the region after them.
#pragma once

#include "compiler/analysis/sum.hpp"

namespace vcc::compiler {

// The most regions that run inside another's tasks.
inline constexpr unsigned most_fused = 8;

// Consecutive regions, of which all but the last write only scratch tensors that nothing else touches. A *row* of a
// stage is one value of its first index.
struct Pipeline {
  struct Scratch {
    llvm::CallInst* allocation;
    std::size_t writer;  // whose rows write at even distances; only later stages read it
  };

  // The longest one that ends in `last` and has at most so many stages before that. It may be `last` alone.
  static Pipeline ending_in(const Region& last, std::size_t most_producers);

  // In a stage's body, or in a copy of that.
  llvm::SmallVector<llvm::Instruction*> accesses_to(const Scratch& tensor, std::size_t stage,
                                                    llvm::Function& body) const;

  std::vector<Region> stages;
  std::vector<Scratch> scratch;
};

// The region that runs just before `region`, if its row i could as well run just before trip i of the one loop of
// `sum`, and it reads a tensor that the sum reads.
std::optional<Region> row_partner(const Region& region, Sum& sum);

// A figure that grows if alias scopes let more regions run together.
std::size_t count_fusions(llvm::Function& entry);

}  // namespace vcc::compiler
