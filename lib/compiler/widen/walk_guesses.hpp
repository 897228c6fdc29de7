// Guesses the depth and the node of a converged walk's next turn, in scalars. To find them among the lanes would make
// each trip wait for the last one's tests. The guesses depend only on which blocks ran, and so the processor predicts
// them.
//
// A wrong guess costs only time.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <llvm/IR/Dominators.h>
#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

struct Walk {
  llvm::Loop* loop;
  llvm::AllocaInst* stack;
  llvm::PHINode* depth;
  llvm::Instruction* node;  // a phi of the header, or a load from the stack in it
};

class WalkGuesses {
 public:
  // Makes the walk keep its guesses up to date.
  explicit WalkGuesses(const Walk& walk);

  // In the header, for `depth` or `node`.
  llvm::Value* guess(Builder& builder, llvm::Instruction& key) const;

 private:
  void follow(llvm::Value* depth, llvm::Value* node, llvm::BasicBlock& from, unsigned& budget) const;
  void note(Builder& builder, llvm::Value* depth, llvm::Value* node) const;
  llvm::Value* guess_at(Builder& builder, llvm::Value* value) const;
  llvm::Value* in_shadow(Builder& builder, llvm::Instruction& access) const;

  const Walk& walk_;
  llvm::DominatorTree dominators_;
  llvm::AllocaInst* shadow_;  // of the stack, with one lane's cell of each row
  llvm::AllocaInst* depth_;
  llvm::AllocaInst* node_;
};

// A key is chosen as a number.
llvm::Value* as_number(Builder& builder, llvm::Value* key);

}  // namespace vcc::compiler
