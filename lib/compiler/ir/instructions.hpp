// Small questions about an instruction: what it touches, and whether it may run where the source did not put it.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace vcc::compiler {

std::uint64_t access_size(const llvm::Instruction& load_or_store);

// Of the number that it makes, stores or compares; at most 8.
unsigned element_bytes(const llvm::Instruction& instruction);

// Of all the function's variables.
std::uint64_t local_bytes(const llvm::Function& function);

// Where a store, an atomic or a memory intrinsic writes, or null for another instruction.
llvm::Value* written_address(llvm::Instruction& instruction);

// Where it reads, too.
llvm::SmallVector<llvm::Value*, 2> accessed_addresses(llvm::Instruction& instruction);

// All that a pointer may point into.
llvm::SmallVector<llvm::Value*> objects_of(llvm::Value* pointer);

// The value and its operands, at any depth.
llvm::SmallSetVector<const llvm::Value*, 32> inputs_of(const llvm::Value* value);
inline bool depends_on(const llvm::Value* value, const llvm::Value* source) {
  return inputs_of(value).contains(source);
}

// Whether it touches memory or may fault, so that an idle lane must not carry it out.
bool needs_mask(const llvm::Instruction& instruction);

// Whether it gives the same for the same operands, wherever it stands.
bool is_pure(const llvm::Instruction& instruction);

// Alias facts hold for all the lanes, as they did for each. Facts about the loaded value do not hold in idle ones.
llvm::Instruction* with_alias_scopes(llvm::Instruction* wide, const llvm::Instruction& original);

// The local that a load or store touches, or null.
llvm::AllocaInst* accessed_local(const llvm::Instruction& access);

}  // namespace vcc::compiler
