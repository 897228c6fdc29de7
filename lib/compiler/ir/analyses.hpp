// LLVM's analyses of one function, for our passes to read. They hold until that function's control flow changes.
#pragma once

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace vcc::compiler {

struct Analyses {
  explicit Analyses(llvm::Function& function)
      : library_facts(function.getParent()->getTargetTriple()),
        library(library_facts),
        assumptions(function),
        dominators(function),
        loops(dominators),
        evolution(function, library, assumptions, dominators, loops) {}

  llvm::TargetLibraryInfoImpl library_facts;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
};

// Whether a `goto` makes a cycle that is none of these loops.
inline bool has_other_cycles(const llvm::Function& function, const llvm::LoopInfo& loops) {
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops);
}

}  // namespace vcc::compiler
