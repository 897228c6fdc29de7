// The row of words in which a region's operands go from the control code to its kernels (edf/gpu_abi.hpp).
#pragma once

#include "compiler/gpu/intrinsics.hpp"
#include "compiler/ir/box.hpp"

namespace vcc::compiler::gpu {

class WordRow {
 public:
  explicit WordRow(const Region& region);

  unsigned words() const { return words_; }
  unsigned total_words() const { return total_words_; }

  // Nothing for a capture that the region does not use.
  std::optional<unsigned> word_of(unsigned capture) const { return places_[capture]; }

  // For the control code: a local that holds the row.
  llvm::Value* pack(Builder& builder, const RegionOperands& operands) const;

 private:
  RegionTraits traits_;
  unsigned total_words_;
  unsigned words_;
  llvm::SmallVector<std::optional<unsigned>> places_;
};

// A kernel's function while it is being written, and the operands that it has unpacked.
class KernelFrame {
 public:
  KernelFrame(Builder& builder, const Region& region, const llvm::Twine& name, unsigned most_threads);

  llvm::Function* function;
  PerAxis<llvm::Value*> counts;
  llvm::Value* partial;  // in a reduction, the thread's own, which starts as the identity
  llvm::SmallVector<llvm::Value*> captures;

  // The arguments of a body.
  llvm::SmallVector<llvm::Value*> arguments(const PerAxis<llvm::Value*>& indices) const;

  // Runs `body` for the indices below a count that fall to this thread or block: from `first`, by `step` if there is
  // one.
  void for_share(unsigned axis, llvm::Value* first, llvm::Value* step,
                 llvm::function_ref<void(llvm::Value*)> body) const;

  // Gives `partial` to the host, as the result of this number.
  void deliver(llvm::Value* number) const;

  // Returns, and inlines all that the kernel calls.
  void finish();

 private:
  llvm::Value* word(unsigned position) const;
  llvm::Value* address(unsigned position) const;

  Builder& builder_;
  WordRow row_;
  llvm::Value* words_ = nullptr;
  std::array<llvm::Value*, edf::Own> given_{};
};

}  // namespace vcc::compiler::gpu
