// Writes the wide form of single instructions, and remembers it.
#pragma once

#include "compiler/analysis/variance.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/widen/options.hpp"

namespace vcc::compiler {

// One value for each copy of the grid, row by row. Copies that share a value hold the same pointer.
using Copies = llvm::SmallVector<llvm::Value*, 4>;

class WideValues {
 public:
  // While `streaming` is true at run time, aligned stores that are marked nontemporal bypass the cache. It may be null.
  WideValues(Builder& builder, const Variances& variances, const Grid& grid, const WidenOptions& options,
             llvm::Value* streaming)
      : builder_(builder), variances_(variances), grid_(grid), options_(options), streaming_(streaming) {}

  // A varying value is held as a vector, and any other as the scalar of lane 0.
  llvm::Type* held_type(const llvm::Value* value) const;
  llvm::Value* held(llvm::Value* value, unsigned copy) const;
  llvm::Value* vector(llvm::Value* value, unsigned copy);
  void define(const llvm::Value* value, Copies copies);

  // Calls `make` once for each copy that a value of this variance tells apart.
  Copies for_copies(const Variance& variance, llvm::function_ref<llvm::Value*(unsigned copy)> make) const;

  // For anything but a phi or a terminator. No `mask` means all lanes. If the instruction is uniform and needs a mask,
  // some lane must be active.
  void emit(llvm::Instruction& instruction, const Copies& mask);

  llvm::Value* any(const Copies& mask);

 private:
  llvm::Value* emit_scalar(llvm::Instruction& instruction, unsigned copy);
  llvm::Value* emit_vector(llvm::Instruction& instruction, unsigned copy, llvm::Value* mask);
  llvm::Value* emit_per_lane(llvm::Instruction& instruction, unsigned copy, llvm::Value* mask);
  llvm::Value* emit_call(llvm::CallInst& call, unsigned copy);
  llvm::Value* emit_division(llvm::Instruction& division, unsigned copy, llvm::Value* mask);
  llvm::Value* emit_load(llvm::LoadInst& load, unsigned copy, llvm::Value* mask);
  void emit_transposed_load(llvm::LoadInst& load);
  llvm::Value* emit_store(llvm::StoreInst& store, unsigned copy, llvm::Value* mask);
  void emit_streaming_store(llvm::StoreInst& store);
  void emit_failure(llvm::CallInst& call, const Copies& mask);
  llvm::Value* lowest_address(llvm::Instruction& access, unsigned copy);
  llvm::Value* lane(llvm::Value* value, unsigned copy, llvm::Value* position);
  llvm::Type* vector_type(llvm::Type* element) const;

  Builder& builder_;
  const Variances& variances_;
  const Grid& grid_;
  const WidenOptions& options_;
  llvm::Value* streaming_;
  llvm::DenseMap<const llvm::Value*, Copies> values_;
};

}  // namespace vcc::compiler
