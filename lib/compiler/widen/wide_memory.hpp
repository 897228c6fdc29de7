// Writes the wide form of loads and stores whose lanes' cells are consecutive, or are transposed from consecutive ones.
#pragma once

#include "compiler/widen/options.hpp"
#include "compiler/widen/wide_values.hpp"

namespace vcc::compiler {

class WideMemory {
 public:
  // While `streaming` is true at run time, aligned stores that are marked nontemporal bypass the cache. It may be null.
  WideMemory(Builder& builder, WideValues& values, const Variances& variances, const Grid& grid,
             const WidenOptions& options, llvm::Value* streaming)
      : builder_(builder),
        values_(values),
        variances_(variances),
        grid_(grid),
        options_(options),
        streaming_(streaming) {}

  void emit(llvm::Instruction& access, const Copies& mask);

 private:
  llvm::Value* emit_load(llvm::LoadInst& load, unsigned copy, llvm::Value* mask);
  void emit_transposed_load(llvm::LoadInst& load);
  llvm::Value* emit_store(llvm::StoreInst& store, unsigned copy, llvm::Value* mask);
  void emit_streaming_store(llvm::StoreInst& store);
  llvm::Value* lowest_address(llvm::Instruction& access, unsigned copy);
  llvm::Value* valid_address(llvm::Instruction& access, unsigned copy, llvm::Value* lowest);

  Builder& builder_;
  WideValues& values_;
  const Variances& variances_;
  const Grid& grid_;
  const WidenOptions& options_;
  llvm::Value* streaming_;
};

// Whether a store under a mask can write the old value to the idle lanes' cells, because every iteration that begins
// reads its cell anyway.
bool can_write_back(const llvm::Instruction& store, const Variances& variances);

}  // namespace vcc::compiler
