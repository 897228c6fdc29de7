// What the GPU lowering needs to know of a body's loads and stores.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "passes/analyses.hpp"

namespace vcc::targets::gpu {

// Where a store, an atomic or a memory intrinsic writes, or null for another instruction.
llvm::Value* written_address(llvm::Instruction& instruction);

// Where it reads, too.
llvm::SmallVector<llvm::Value*, 2> accessed_addresses(llvm::Instruction& instruction);

// All that a pointer may point into.
llvm::SmallVector<llvm::Value*> objects_of(llvm::Value* pointer);

bool depends_on(const llvm::Value* value, const llvm::Value* source);

// How many bytes an address moves when `index` grows by one, if that is a constant.
std::optional<std::int64_t> stride_along(passes::Analyses& analyses, llvm::Value* address, llvm::Argument& index);

// The loads and stores of `body` that touch the next cell at the next value of its last index.
unsigned count_consecutive(llvm::Function& body);

}  // namespace vcc::targets::gpu
