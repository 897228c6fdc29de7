// A function's integers and addresses as formulas over the true integers, each with what it needs in order not to wrap.
//
//   &a[i * n + j], all `int`         ->    a + 4 n trip(i) + 4 trip(j)
//   the same, all `unsigned`         ->    that, if 0 <= n trip(i) + trip(j) < 2^32
//
// Addresses (affine.hpp) stops at an extension, since it serves lanes that may be idle. This serves code that really
// runs, so it believes `nsw` and `nuw`. It takes it that an address does not wrap round 2^64.
#pragma once

#include <deque>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/inequalities.hpp"
#include "compiler/ir/analyses.hpp"

namespace vcc::compiler {

struct Exact {
  Formula value;
  Facts needs = {};
};

// An even number. The odd one after it is the same variable in another iteration.
struct Variable {
  enum Kind {
    Signed,    // an integer or a pointer that is not looked into
    Half,      // 32 bits of a 64-bit one, with their sign. An argument's slot may hold two.
    Unsigned,  // a half or a narrower integer, without its sign
    Carry,     // 1 if those two differ
    Trip       // how often the loop of this header has gone round
  };

  Kind kind;
  llvm::Value* value;
  unsigned shift = 0;     // 32 for an upper half
  Facts definition = {};  // all that holds of it wherever it is used
};

class ExactValues {
 public:
  // The captures of the regions inside `home` are followed out to it. Every function must be in LCSSA form.
  explicit ExactValues(llvm::Function& home) : home_(home) {}

  // A pointer, or an integer of at most 64 bits.
  Exact of(llvm::Value* value, bool is_signed) { return exact(value, is_signed, 0); }
  Exact modular(llvm::Value* value) { return modular(value, 0); }

  // The same modulo 2^bits, with small factors and narrow variables. Nothing if a variable is too wide.
  std::optional<Formula> narrowed(const Formula& formula, unsigned bits);

  Formula trip_of(const llvm::Loop& loop) { return leaf(Variable::Trip, loop.getHeader()); }

  // What it grows by with each trip. Nothing if that changes from trip to trip.
  std::optional<Formula> step(const Formula& formula, const llvm::Loop& loop) {
    return formula.step(trip_of(loop).terms().begin()->first.front());
  }

  const Variable& variable(unsigned number) const { return variables_[number / 2]; }

  // Whether the variable may differ between two trips of the loop, which is in `home`.
  bool varies(unsigned number, const llvm::Loop& loop) const;

  // The block of `home` that holds this one, or the call of the region that does. Null outside `home`.
  llvm::BasicBlock* block_at_home(llvm::BasicBlock* block) const;

  Analyses& analyses_of(llvm::Function& function) { return state_of(function).analyses; }

  // Whether the factors are so far from overflow that the formula can be reckoned with.
  static bool is_moderate(const Formula& formula);

 private:
  struct FunctionState {
    explicit FunctionState(llvm::Function& function) : analyses(function), addresses(analyses.loops) {}

    Analyses analyses;
    Addresses addresses;
  };

  FunctionState& state_of(llvm::Function& function) {
    return functions_.try_emplace(&function, function).first->second;
  }
  llvm::Value* captured(llvm::Value* value) const;

  Exact modular(llvm::Value* value, unsigned depth);
  Exact exact(llvm::Value* value, bool is_signed, unsigned depth);
  std::optional<Exact> derive_modular(llvm::Instruction& instruction, unsigned depth);
  std::optional<Exact> from_flags(llvm::Instruction& instruction, bool is_signed, unsigned depth);
  std::optional<Exact> counter_from_flags(llvm::PHINode& phi, bool is_signed, unsigned depth);
  std::optional<Exact> bits_of(llvm::Value* value, unsigned low, unsigned count, bool is_signed, unsigned depth);
  Exact opaque(llvm::Value* value, bool is_signed);
  bool may_pass_64_bits(const Formula& formula) const;

  Formula leaf(Variable::Kind kind, llvm::Value* value, unsigned shift = 0);
  Facts define(const Variable& variable, const Formula& self);
  void define_operation(llvm::Value* value, const Formula& self, Facts& facts);

  llvm::Function& home_;
  std::map<llvm::Function*, FunctionState> functions_;
  std::deque<Variable> variables_;
  std::map<std::tuple<Variable::Kind, llvm::Value*, unsigned>, unsigned> numbers_;
  std::map<llvm::Value*, Exact> modular_;
  std::map<std::pair<llvm::Value*, bool>, Exact> exact_;
  unsigned definition_depth_ = 0;
};

}  // namespace vcc::compiler
