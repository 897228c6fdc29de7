// Reads a body as one loop that accumulates, and finds what neighbouring iterations compute alike:
//
//   sum = 0; for k: sum += a(i, k) * b(k, j); c(i, j) = sum    a(i, k) is a row's operand, and b(k, j) a column's
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// What a value depends on.
enum Dependence : unsigned { OnRow = 1, OnColumn = 2, OnTrip = 4, OnCarried = 8 };

class TileLoop {
 public:
  // The body must be in loop-simplify form. It gains instructions that nothing uses.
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

  struct Operand {
    llvm::Instruction* value;
    bool is_of_row;
    bool runs_along_trips;  // in memory
  };

  llvm::BasicBlock* block = nullptr;
  llvm::SmallVector<Guard> guards;   // the same for all iterations, as is `last_trip`
  llvm::Value* last_trip = nullptr;  // if all the guards hold
  llvm::SmallVector<Counter> counters;
  llvm::SmallVector<Carried> carried;
  llvm::SmallVector<Operand> operands;
  unsigned step_size = 0;  // the instructions that each iteration needs for itself, on each trip

  unsigned dependence(const llvm::Value* value) const { return dependences_.lookup(value); }

 private:
  bool read_approach(llvm::BasicBlock& preheader);
  bool read_phis(llvm::Loop& loop, llvm::ScalarEvolution& evolution);
  unsigned trace(llvm::Value* value);
  bool read_step(llvm::Value* value, llvm::ScalarEvolution& evolution, llvm::SmallPtrSetImpl<llvm::Value*>& seen);

  llvm::DenseMap<const llvm::Value*, unsigned> dependences_;
};

// A copy of the body with its loop's results as further parameters, and no loop.
llvm::Function* ending_of(llvm::Function& body, const TileLoop& loop, Optimizer& optimizer);

}  // namespace vcc::compiler
