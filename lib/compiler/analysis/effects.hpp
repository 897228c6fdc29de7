// What a region's body, with the regions inside it, does to memory that outlives an iteration.
#pragma once

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

// Those for which written_address gives null may write anywhere.
llvm::SmallVector<llvm::Instruction*> writes_of(llvm::Function& body);
llvm::SmallVector<llvm::Instruction*> loads_of(llvm::Function& body);

// As far as the alias scopes tell.
bool may_change(llvm::Function& body, const llvm::Instruction& load);

// What a pointer leads into, as the entry function has it: an argument, an allocation, a local or a constant.
const llvm::Value* kernel_object(const llvm::Value* pointer);

}  // namespace vcc::compiler
