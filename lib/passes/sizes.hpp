// How many bytes a function's accesses and variables take.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace vcc::passes {

inline std::uint64_t access_size(const llvm::Instruction& load_or_store) {
  return load_or_store.getDataLayout().getTypeStoreSize(getLoadStoreType(&load_or_store));
}

inline std::uint64_t local_bytes(const llvm::Function& function) {
  std::uint64_t total = 0;
  for (const llvm::Instruction& instruction : function.getEntryBlock())
    if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      total += *local->getAllocationSize(function.getDataLayout());
  return total;
}

}  // namespace vcc::passes
