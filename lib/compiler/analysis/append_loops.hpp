// Finds the plain loops that do nothing but append to lists or store running sums of integers, which LLVM's loop
// vectorizer does not take.
//
//   for (i = 0; i < count; ++i) if (is_near(i)) list[n++] = i;
//   for (i = 0; i < count; ++i) sums[i] = sum += x[i];
#pragma once

#include <vector>

#include "compiler/ir/analyses.hpp"

namespace vcc::compiler {

struct AppendLoop {
  // The length of some lists, which one block reads and raises by 1.
  struct Length {
    llvm::PHINode* phi;
    llvm::BasicBlock* block;
  };
  // Each trip adds `term`, which does not depend on it, and only then reads it.
  struct Sum {
    llvm::PHINode* phi;
    llvm::Instruction* term;
  };
  struct Counter {
    llvm::PHINode* phi;
    std::int64_t step;
  };

  llvm::Loop* loop;
  llvm::SmallVector<Length, 1> lengths = {};
  llvm::SmallVector<Sum, 1> sums = {};
  llvm::SmallVector<Counter, 2> counters = {};
};

// Their trips are counted beforehand, and no trip reads what another writes.
std::vector<AppendLoop> find_append_loops(Analyses& analyses);

// In a kernel's control code and its regions.
std::size_t count_append_loops(llvm::Function& entry);

}  // namespace vcc::compiler
