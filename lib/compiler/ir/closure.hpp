// Writes a function as one writes a lambda: its code may use any value of the code around it.
#pragma once

#include "compiler/ir/builder.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

struct Closure {
  llvm::Function* function = nullptr;
  Values captures;  // for its last parameters

  llvm::CallInst* call(Builder& builder, llvm::ArrayRef<llvm::Value*> arguments) const;
};

// `body` writes with `builder`, which then stands where it stood. The function returns nothing.
Closure write_closure(Builder& builder, const llvm::Twine& name, llvm::ArrayRef<llvm::Type*> parameters,
                      llvm::function_ref<void(const Values& parameters)> body);

// `merge` and `total` may be null.
Region call_region(Builder& builder, llvm::Function& body, llvm::Function* merge, llvm::Value* total,
                   const PerAxis<llvm::Value*>& counts, llvm::ArrayRef<llvm::Value*> captures);

// A new parallel_for, of three indices or of one.
Region emit_parallel_for(Builder& builder, const PerAxis<llvm::Value*>& counts,
                         llvm::function_ref<void(const PerAxis<llvm::Value*>& indices)> body);
Region emit_parallel_for(Builder& builder, llvm::Value* count, llvm::function_ref<void(llvm::Value* index)> body);

// Writes code that may stand in for the instructions from `first` to `last` of one block. `choose` gives an i1, and
// where that holds, only what `replacement` writes runs.
void emit_in_place_of(llvm::Instruction& first, llvm::Instruction& last,
                      llvm::function_ref<llvm::Value*(Builder&)> choose,
                      llvm::function_ref<void(Builder&)> replacement);

}  // namespace vcc::compiler
