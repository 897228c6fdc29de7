// How integers and addresses move with a region's indices and a loop's trips.
//
//   &a[i * n + k]    ->    a + 4 * i * n + 4 * trip(k's loop)
//
// The arithmetic is modulo 2^n, so it needs no promise that nothing wraps. That matters in lanes, where an idle one may
// break such a promise. An extension, a division or a load is not looked into, and counts as a variable of its own.
// How often a loop runs, and what range a value has, are questions for LLVM's ScalarEvolution.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include "compiler/analysis/polynomial.hpp"

namespace vcc::compiler {

// What one instruction makes of its operands: `constant`, plus each term's value times its factor.
struct LinearSum {
  struct Term {
    llvm::Value* value;
    std::int64_t factor;
  };

  llvm::SmallVector<Term, 2> terms;
  std::int64_t constant = 0;

  // How far the result moves when each value moves by `step_of` it, as a number of `bits`.
  std::int64_t step(llvm::function_ref<std::int64_t(llvm::Value*)> step_of, unsigned bits) const;
};

// Nothing unless the instruction is linear, on at most 64 bits.
std::optional<LinearSum> as_linear(const llvm::Instruction& instruction);

// A loop's header stands for the count of its trips so far. The terms come in an order that differs from run to run.
using Polynomial = PolynomialOf<const llvm::Value*>;

// The addresses of one function. It holds until that function changes.
class Addresses {
 public:
  explicit Addresses(const llvm::LoopInfo& loops);

  Polynomial of(const llvm::Value* value) { return of(value, 0); }

  // Whether the phi grows by the same amount on each trip of its loop.
  bool is_counter(const llvm::PHINode& phi) const { return counters_.contains(&phi); }

  // How many bytes the address of a load or store moves from one index, or one trip, to the next. Nothing if it does
  // not move evenly.
  std::optional<Polynomial> step(const llvm::Instruction& access, const llvm::Argument& index);
  std::optional<Polynomial> step(const llvm::Instruction& access, const llvm::Loop& loop);

  // Whether that step is the size of its cell.
  template <class Along>
  bool is_consecutive(const llvm::Instruction& access, const Along& along) {
    return is_one_cell(step(access, along), access);
  }

  // Whether, within `outer`, its address depends on nothing but the trip of `inner`.
  bool repeats(const llvm::Instruction& access, const llvm::Loop& inner, const llvm::Loop& outer);

  // In bytes, if that is a constant.
  std::optional<std::int64_t> distance(const llvm::Value* from, const llvm::Value* to) {
    return (of(to) - of(from)).constant();
  }

 private:
  static bool is_one_cell(const std::optional<Polynomial>& step, const llvm::Instruction& access);
  Polynomial of(const llvm::Value* value, unsigned depth);
  std::optional<Polynomial> derive(const llvm::Instruction& instruction, unsigned depth);
  void find_counters(const llvm::Loop& loop);

  const llvm::LoopInfo& loops_;
  llvm::DenseMap<const llvm::Value*, Polynomial> counters_;
  llvm::DenseMap<const llvm::Value*, Polynomial> known_;
};

// Of the loads that `rows` neighbouring indices along `axis` make, the share that repeats another's address.
double share_of_repeated_loads(llvm::Function& body, unsigned axis, unsigned rows);

// The loads and stores of `body` that touch the next cell at the next value of `axis`.
unsigned count_consecutive(llvm::Function& body, unsigned axis);

}  // namespace vcc::compiler
