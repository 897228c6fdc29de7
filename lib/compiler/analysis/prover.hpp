// What is known of a function's integers at each block, from the branches and loops around it. What is not known may
// be *assumed*: it then becomes a test of the values that one loop, the *nest*, starts with.
//
//   for (i = 0; i < h; ++i) for (j = 0; j < w; ++j)      j < pitch    is assumed as    w <= pitch
#pragma once

#include "compiler/analysis/exact_values.hpp"
#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

// A loop makes its trip number t if stride * t <= room. There is always a trip 0.
struct TripLimit {
  Formula room;
  std::int64_t stride = 1;
};

class Prover {
 public:
  explicit Prover(llvm::Function& home) : values_(home) {}

  ExactValues& values() { return values_; }

  // Without a nest, nothing can be assumed. It holds no region.
  void set_nest(const llvm::Loop* nest) { nest_ = nest; }
  bool is_known_before_nest(const llvm::Value* value) const { return nest_->isLoopInvariant(value); }
  bool can_assume() const { return nest_ != nullptr; }

  // The loop must leave at its latch, or by failing.
  std::optional<TripLimit> limit_of(const llvm::Loop& loop, bool may_assume);

  // Assumes what it takes to know the limits of the nest's loops around this block.
  void limit_loops_around(llvm::BasicBlock* block);

  Facts facts_at(llvm::BasicBlock* block);
  void add_condition(llvm::Value* condition, bool holds, Facts& facts, unsigned depth = 0);
  bool may_hold(const Facts& known, const Facts& further) const;
  bool proves(const Facts& known, const Formula& claim) const { return !may_hold(known, {-claim - 1}); }

  // Proves the claim, or else assumes it if it may, and unless that could never hold.
  bool establish(const Facts& known, const Formula& claim, bool may_assume);
  bool establish(const Facts& known, const Facts& claims, bool may_assume);

  // For claims that only make code faster. They are assumed if no more than a negative or a huge size could fail them.
  bool assume_if_likely(llvm::BasicBlock* block, const Facts& claims);

  // A lower bound that does not change within the nest. It may assume the signs of sizes.
  std::optional<Formula> least_in_nest(Formula formula, const Facts& known);

  const Facts& assumptions() const { return assumptions_; }
  void keep_assumptions(std::size_t count);

  // The same formula in another trip of the loop that is being compared.
  void compare_trips_of(const llvm::Loop& loop) { compared_ = &loop; }
  Formula primed(const Formula& formula) const;

 private:
  std::optional<TripLimit> find_limit(const llvm::Loop& loop, bool may_assume);
  std::optional<TripLimit> limit_by_equality(const llvm::Loop& loop, llvm::ICmpInst& test, bool may_assume);
  bool is_invariant(const Formula& formula, const llvm::Loop& loop) const;
  Formula without_extremes(const Formula& formula, const Facts& known);
  std::optional<Formula> least_over(const Formula& formula, unsigned number, const Facts& known);

  ExactValues values_;
  const llvm::Loop* nest_ = nullptr;
  const llvm::Loop* compared_ = nullptr;
  llvm::SmallPtrSet<const llvm::Loop*, 4> open_loops_;
  Facts assumptions_;
  std::map<llvm::BasicBlock*, Facts> facts_;
  std::map<const llvm::Loop*, std::optional<TripLimit>> limits_;
};

// Gives the trips so far of the loop with this header.
using TripEmitter = llvm::function_ref<llvm::Value*(llvm::BasicBlock*)>;

// In 64 bits that wrap.
llvm::Value* emit_formula(Builder& builder, const Formula& formula, const ExactValues& values, TripEmitter trip);

// Whether it is at least 0, and did not overflow.
llvm::Value* emit_test(Builder& builder, const Formula& formula, const ExactValues& values, TripEmitter trip);

}  // namespace vcc::compiler
