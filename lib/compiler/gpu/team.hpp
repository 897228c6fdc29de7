// The threads that work together on one iteration or one partial result: those along a block's first axis. Their
// number is a power of two, which the launch sets. With warps, several teams of 32 may share a block.
#pragma once

#include "compiler/gpu/intrinsics.hpp"
#include "compiler/schedule/machine.hpp"

namespace vcc::compiler::gpu {

class Team {
 public:
  // `value_bytes` is the most that `combine` will be given.
  Team(llvm::Module& module, const Machine& machine, std::uint64_t value_bytes);

  static llvm::Value* lane(Builder& builder) { return emit_id(builder, Id::Thread, 0); }
  static llvm::Value* size(Builder& builder) { return emit_id(builder, Id::BlockSize, 0); }

  // Every thread of the team has to reach each of these.
  void barrier(Builder& builder) const;

  // Folds together the values that the threads have at `value`, in their own memory, and leaves each with the same
  // bits. If `merge` does nothing, they are those of lane 0.
  using Merge = llvm::function_ref<void(llvm::Value* partial, llvm::Value* other)>;
  void combine(Builder& builder, llvm::Value* value, std::uint64_t bytes, llvm::Align alignment, Merge merge) const;

 private:
  bool has_warps_;
  llvm::Constant* scratch_;
};

}  // namespace vcc::compiler::gpu
