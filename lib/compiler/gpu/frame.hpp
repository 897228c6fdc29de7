// The row of words in which a region's operands go from the control code to its kernels (edf/gpu_abi.hpp).
#pragma once

#include <llvm/IR/ConstantRange.h>

#include "compiler/gpu/intrinsics.hpp"
#include "compiler/gpu/late_values.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/box.hpp"

namespace vcc::compiler::gpu {

class WordRow {
 public:
  // `evolution` is that of the control code.
  WordRow(const Region& region, Deferral deferral, llvm::ScalarEvolution& evolution);

  const Region& region() const { return region_; }
  const Deferral& deferral() const { return deferral_; }
  unsigned words() const { return words_; }
  unsigned total_words() const { return total_words_; }

  // The region's captures, and then those of its deferral.
  const Values& operands() const { return operands_; }
  // Nothing for an operand that is not used.
  std::optional<unsigned> word_of(unsigned operand) const { return places_[operand]; }

  // Of the words that are known to hold less than any number.
  const std::map<unsigned, llvm::ConstantRange>& ranges() const { return ranges_; }

  // For the control code: a local that holds the row.
  llvm::Value* pack(Builder& builder) const;

 private:
  Region region_;
  Deferral deferral_;
  unsigned total_words_;
  unsigned words_;
  Values operands_;
  llvm::SmallVector<std::optional<unsigned>> places_;
  std::map<unsigned, llvm::ConstantRange> ranges_;
};

// A kernel's function while it is being written, and the operands that it has unpacked.
class KernelFrame {
 public:
  KernelFrame(Builder& builder, const WordRow& row, const llvm::Twine& name, unsigned most_threads);

  llvm::Function* function;
  PerAxis<llvm::Value*> counts;
  llvm::Value* partial;  // in a reduction, the thread's own, which starts as the identity
  llvm::SmallVector<llvm::Value*> captures;
  // False after an earlier kernel has failed. No iteration may then run. The kernel still passes its barriers, since
  // PoCL miscompiles an early return before them.
  llvm::Value* may_run;

  llvm::Value* added_word(unsigned word) const { return this->word(row_.words() + word); }
  llvm::Value* added_address(unsigned word) const { return address(row_.words() + word); }

  // The arguments of a body.
  llvm::SmallVector<llvm::Value*> arguments(const PerAxis<llvm::Value*>& indices) const;

  // Runs `body` for the indices below a count that fall to this thread or block: from `first`, by `step` if there is
  // one.
  void for_share(unsigned axis, llvm::Value* first, llvm::Value* step,
                 llvm::function_ref<void(llvm::Value*)> body) const;

  // Where the partial result of this number goes.
  llvm::Value* result_place(llvm::Value* number) const;
  void deliver(llvm::Value* place) const;

  // Returns, and inlines all that the kernel calls. With `may_move_locals`, large ones go to device memory, and this
  // gives the bytes that each thread needs there.
  std::uint64_t finish(bool may_move_locals = true);

 private:
  llvm::Value* word(unsigned position) const;
  llvm::Value* address(unsigned position) const;
  llvm::Value* are_gates_clear() const;
  void unpack_captures();
  std::uint64_t move_large_locals() const;

  Builder& builder_;
  const WordRow& row_;
  llvm::Value* words_ = nullptr;
  std::array<llvm::Value*, edf::Own> given_{};
  llvm::Instruction* frames_ = nullptr;
};

}  // namespace vcc::compiler::gpu
