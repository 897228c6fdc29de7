// Writes code for the formulas of a Sum, at indices and positions of the caller's choosing.
#pragma once

#include "compiler/analysis/sum.hpp"
#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// Where an object's bytes begin and end, as integers.
using Bounds = std::pair<llvm::Value*, llvm::Value*>;
using ObjectBounds = llvm::DenseMap<const llvm::Value*, Bounds>;

class Replayer {
 public:
  // An index that is null is not known. A load whose conditions depend on one is made if it lies within `bounds`.
  Replayer(Builder& builder, Sum& sum, const PerAxis<llvm::Value*>& indices, llvm::ArrayRef<llvm::Value*> captures,
           const ObjectBounds* bounds = nullptr);

  // From now on, nothing is loaded unless this holds.
  void require(llvm::Value* condition) { requirement_ = condition; }

  // For the code inside a loop. What that replayer writes, this one does not see.
  Replayer at(const CountedLoop& loop, llvm::Value* position) const;

  // A load that is not made gives 0.
  llvm::Value* value(llvm::Value* formula);

  // Whether they all hold, and the requirement too.
  llvm::Value* all(llvm::ArrayRef<llvm::Value*> conditions);

  llvm::Value* product(llvm::ArrayRef<llvm::Value*> factors, bool is_negated);

 private:
  llvm::Value* may_run(const llvm::Instruction& original, const llvm::Instruction& copy);

  Builder& builder_;
  Sum& sum_;
  const ObjectBounds* bounds_;
  Axes unknown_;
  llvm::Value* requirement_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> values_;
};

// A copy of a body that has a Sum, which loads that sum through the `partial` parameter, and has no loop. Throws
// Illegal if the body needs its loops for more.
llvm::Function& without_sum(const Region& region, Optimizer& optimizer);

// The same for separate sums. It loads only their terms, which lie so many bytes apart, and adds the starts itself.
llvm::Function& without_terms(const Region& region, std::uint64_t distance, Optimizer& optimizer);

// Of integers or of floats.
llvm::Value* emit_add(Builder& builder, llvm::Value* left, llvm::Value* right);

}  // namespace vcc::compiler
