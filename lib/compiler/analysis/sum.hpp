// A body whose loops add up one sum, as a tree of loops and terms. However the source spelled it, each term is a list
// of factors and a list of conditions, all formulas.
//
//   if (j <= i) { s = c(i, j); for k: if (k != 3) s -= 2 * a(i, k) * b(k, j); ... }
//     ->    domain: j <= i;  start: c(i, j);  loop k { term: -(2, a(i, k), b(k, j)) if k != 3 }
#pragma once

#include <llvm/ADT/SetVector.h>

#include <deque>

#include "compiler/analysis/formulas.hpp"
#include "compiler/analysis/sum_chain.hpp"
#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// A term, or a loop of them.
struct SumPart {
  Values factors = {};
  Values conditions = {};
  bool is_negated = false;

  const CountedLoop* loop = nullptr;
  std::vector<SumPart> parts = {};
};

// A copy of the region's body with only plain loops, in loop-simplify form, and no switch.
llvm::Function& with_plain_loops(const Region& region, Optimizer& optimizer);

// Whether the body has a loop or a region, without which it has no sum.
bool has_loops(llvm::Function& body);

class Sum {
 public:
  // Throws Illegal unless all the terms can be computed before the body runs. The region does not change. `only` is as
  // for a SumChain.
  Sum(const Region& region, Optimizer& optimizer, std::optional<unsigned> only = std::nullopt);

  // A copy of the region's body, which holds the formulas.
  llvm::Function& body() const { return *body_; }
  llvm::Type* type() const { return start->getType(); }
  Axes axes_of(const llvm::Value* value) { return formulas_->axes_of(value); }
  Polynomial address_of(const llvm::Instruction& load) { return formulas_->polynomial_of(load.getOperand(0)); }

  // Each in the order of the source.
  llvm::SmallVector<const SumPart*> terms() const;
  llvm::SmallVector<const CountedLoop*> loops() const;

  // Under which the source carries out this load or division.
  Values guards_of(const llvm::Instruction& instruction) const;

  // The loads and divisions that these values need.
  llvm::SmallVector<llvm::Instruction*> risks_of(llvm::ArrayRef<llvm::Value*> values) const;

  Values preconditions;  // the sum has terms only if these hold, which are the same for all iterations,
  Values domain;         // and if these do
  llvm::Value* start = nullptr;
  std::vector<SumPart> parts;
  bool may_reorder = true;
  std::size_t carried = 0;  // how many values the body's loops carry

 private:
  struct Eraser {
    void operator()(llvm::Function* function) const { function->eraseFromParent(); }
  };

  std::vector<SumPart>& parts_of(const llvm::Loop* loop);
  void add_terms(llvm::Instruction& addition, SumPart term);
  llvm::SetVector<llvm::Instruction*> sources_of(llvm::ArrayRef<llvm::Value*> values) const;
  void check_movable(llvm::ArrayRef<llvm::Value*> values, const llvm::BasicBlock& user);

  std::unique_ptr<llvm::Function, Eraser> body_;
  Analyses analyses_;
  std::optional<Formulas> formulas_;
};

// Of a body that has one or a few, each in one loop, and none of which needs another. Throws Illegal for other bodies.
using Sums = std::deque<Sum>;
Sums separate_sums(const Region& region, Optimizer& optimizer);

}  // namespace vcc::compiler
