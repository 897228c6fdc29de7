// Writes the wide form of single instructions that are no loads or stores, and remembers the wide form of every value.
#pragma once

#include "compiler/analysis/variance.hpp"
#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

// One value for each copy of the grid, row by row. Copies that share a value hold the same pointer.
using Copies = llvm::SmallVector<llvm::Value*, 4>;

class WideValues {
 public:
  WideValues(Builder& builder, const Variances& variances, const Grid& grid)
      : builder_(builder), variances_(variances), grid_(grid) {}

  // A varying value is held as a vector, and any other as the scalar of lane 0.
  llvm::Type* held_type(const llvm::Value* value) const;
  llvm::Value* held(llvm::Value* value, unsigned copy) const;
  llvm::Value* vector(llvm::Value* value, unsigned copy);
  llvm::Value* lane(llvm::Value* value, unsigned copy, llvm::Value* position);
  llvm::Type* vector_type(llvm::Type* element) const;
  void define(const llvm::Value* value, Copies copies);

  // Calls `make` once for each copy that a value of this variance tells apart.
  Copies for_copies(const Variance& variance, llvm::function_ref<llvm::Value*(unsigned copy)> make) const;

  // For anything but a phi, a terminator or an access in vectors. No `mask` means all lanes. If the instruction is
  // uniform and needs a mask, some lane must be active.
  void emit(llvm::Instruction& instruction, const Copies& mask);

  llvm::Value* any(const Copies& mask);

  // The value of the first active lane, or of any lane if none is. `mask` may be null.
  llvm::Value* first_active(llvm::Value* vector, llvm::Value* mask);

  // The number that a ticket gave to its first active lane.
  llvm::Value* first_ticket(const llvm::Value* ticket, unsigned copy) const {
    return first_tickets_.at({ticket, copy});
  }

 private:
  llvm::Value* emit_scalar(llvm::Instruction& instruction, unsigned copy);
  llvm::Value* emit_vector(llvm::Instruction& instruction, unsigned copy, llvm::Value* mask);
  llvm::Value* emit_per_lane(llvm::Instruction& instruction, unsigned copy, llvm::Value* mask);
  llvm::Value* emit_call(llvm::CallInst& call, unsigned copy);
  llvm::Value* emit_division(llvm::Instruction& division, unsigned copy, llvm::Value* mask);
  llvm::Value* emit_tickets(llvm::AtomicRMWInst& atomic, unsigned copy, llvm::Value* mask);
  llvm::Value* emit_key(llvm::CallInst& call, const Copies& mask);
  llvm::Value* emit_first_lane(llvm::Value* value, const Copies& mask);
  llvm::Value* emit_greatest(llvm::Value* value, const Copies& mask);
  void emit_failure(llvm::CallInst& call, const Copies& mask);

  Builder& builder_;
  const Variances& variances_;
  const Grid& grid_;
  llvm::DenseMap<const llvm::Value*, Copies> values_;
  llvm::DenseMap<std::pair<const llvm::Value*, unsigned>, llvm::Value*> first_tickets_;
};

}  // namespace vcc::compiler
