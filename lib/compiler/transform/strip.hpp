// A tiled layout divides each index by constants. Until the next edge of a tile, such a quotient stands still and such
// a remainder counts along, so over that *strip* of a counter both are linear:
//
//   x[k / 32 * s + k % 32]    ->    x[k0 / 32 * s + k0 % 32 + p]    for k = k0 + p, and p <= 31 - k0 % 32
//
// This finds them, and the end of a strip, whatever the divisors and whatever was added to the counter first.
// strip_mine_loops.hpp and strip_mine_indices.hpp then walk a loop strip by strip.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

class Strip {
 public:
  struct Counter {
    llvm::Value* value;
    std::int64_t step;
  };

  // `blocks` run once for each step, and come after those that dominate them. `is_fixed` picks values that are the same
  // at each step and exist before the first. A division that changes more often than every `least` steps is left alone.
  Strip(llvm::ArrayRef<llvm::BasicBlock*> blocks, llvm::ArrayRef<Counter> counters,
        llvm::function_ref<bool(const llvm::Value*)> is_fixed, std::int64_t least);

  // The steps in a whole tile, or 0 if no address has a division to remove.
  std::int64_t length() const { return length_; }

  // Replaces the divisions. `builder` stands where the strip begins, with the counters at `firsts`, and `position`
  // counts the steps since then. Returns the last position in the strip, as an unsigned i64.
  llvm::Value* rewrite(Builder& builder, llvm::ArrayRef<llvm::Value*> firsts, llvm::Value* position);

 private:
  // How a value moves within a strip.
  struct Form {
    std::int64_t slope = 0;
    std::int64_t length = 0;  // the shortest tile that it depends on, or 0
    unsigned depth = 0;
  };

  // An instruction that is linear while its first operand neither wraps nor crosses a multiple of `period`.
  struct Cut {
    std::int64_t slope;
    std::uint64_t period;  // 0 for none
    bool is_signed;
    bool towards_zero = false;  // the multiples are counted from 0 both ways, as C++ divides
  };

  static std::optional<Cut> cut_of(llvm::Instruction& instruction, std::int64_t slope);
  std::optional<Form> derive(llvm::Instruction& instruction, std::int64_t least) const;
  llvm::Value* first_value(Builder& builder, llvm::Value* value);
  void limit(Builder& builder, const Cut& cut, llvm::Value* dividend, std::int64_t slope);

  llvm::SmallVector<Counter> counters_;
  llvm::DenseMap<const llvm::Value*, Form> forms_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> firsts_;
  llvm::SmallVector<llvm::Instruction*> replaced_;
  std::int64_t length_ = 0;
  llvm::Value* last_ = nullptr;
};

}  // namespace vcc::compiler
