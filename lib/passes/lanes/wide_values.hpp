// Writes the wide form of single instructions, and remembers it.
#pragma once

#include "passes/emit.hpp"
#include "passes/lanes/shapes.hpp"

namespace vcc::lanes {

// One value for each copy of the grid, row by row. Copies that share a value hold the same pointer.
using Copies = llvm::SmallVector<llvm::Value*, 4>;

class WideValues {
 public:
  // While `streaming` is true at run time, aligned stores that are marked nontemporal bypass the cache. It may be null.
  WideValues(passes::Builder& builder, const Shapes& shapes, const Grid& grid, llvm::Value* streaming)
      : builder_(builder), shapes_(shapes), grid_(grid), streaming_(streaming) {}

  // A varying value is held as a vector, and any other as the scalar of lane 0.
  llvm::Type* held_type(const llvm::Value* value) const;
  llvm::Value* held(llvm::Value* value, unsigned copy) const;
  llvm::Value* vector(llvm::Value* value, unsigned copy);
  void define(const llvm::Value* value, Copies copies) { values_[value] = std::move(copies); }

  // Calls `make` once for each copy that a value of this shape tells apart.
  Copies for_copies(const Shape& shape, llvm::function_ref<llvm::Value*(unsigned copy)> make) const;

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

  passes::Builder& builder_;
  const Shapes& shapes_;
  const Grid& grid_;
  llvm::Value* streaming_;
  llvm::DenseMap<const llvm::Value*, Copies> values_;
};

}  // namespace vcc::lanes
