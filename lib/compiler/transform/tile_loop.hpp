// Cuts a body that is one contraction into what a GPU's tile needs: a loop whose every value can be computed anew for
// any row, column and trip, and an ending that takes the loop's results.
//
//   sum = 0; for k: sum += a(i, k) * b(k, j); c(i, j) = sum    ->    carried: sum;  ending(sum): c(i, j) = sum
#pragma once

#include <optional>

#include "compiler/analysis/contraction.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

class TileLoop {
 public:
  // Rows run along axis 1, and columns along axis 2. The body must be in loop-simplify form. It gains instructions that
  // nothing uses.
  static std::optional<TileLoop> find(llvm::Function& body);

  struct Guard {
    llvm::Value* condition;
    bool holds;
  };

  struct Counter {
    llvm::PHINode* phi;
    llvm::Value* start;
    llvm::Value* step;
  };

  struct Carried {
    llvm::PHINode* phi;
    llvm::Value* start;
    llvm::Value* next;
  };

  using Operand = Contraction::Operand;

  llvm::BasicBlock* block = nullptr;
  llvm::SmallVector<Guard> guards;   // the same for all iterations, as is `last_trip`
  llvm::Value* last_trip = nullptr;  // if all the guards hold
  llvm::SmallVector<Counter> counters;
  llvm::SmallVector<Carried> carried;
  llvm::SmallVector<Operand> operands;
  unsigned step_size = 0;

  Variance variance(const llvm::Value* value) const { return variances_->of(value); }

 private:
  bool read_approach(llvm::BasicBlock& preheader);
  bool read_phis(llvm::Loop& loop, llvm::ScalarEvolution& evolution);
  bool read_contraction(llvm::Function& body);

  std::unique_ptr<Variances> variances_;
};

// A copy of the body with its loop's results as further parameters, and no loop.
llvm::Function* ending_of(llvm::Function& body, const TileLoop& loop, Optimizer& optimizer);

}  // namespace vcc::compiler
