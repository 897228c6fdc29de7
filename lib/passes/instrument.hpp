// `vcc build --check`: makes a kernel run its regions as plain loops, and ask the runtime before each access.
//
//   r = vcc_region_open(n)                        hooks->enter(n)
//   while (vcc_region_more(r))              ->    for (i = 0; i < n; ++i)
//     *vcc_check_cell(&y[i], i, size) = 0           hooks->next()
//                                                   if (i >= size) hooks->bad_index(), fail
//                                                   if (hooks->access(&y[i])) fail
//                                                   y[i] = 0
//                                                 hooks->leave()
//
// This happens before anything is simplified, and a hook is an unknown function, so no check is lost or moved. The
// regions are still outlined first, since that is what decides which variables their iterations share.
#pragma once

#include "edf/check_abi.hpp"
#include "edf/signature.hpp"
#include "passes/emit.hpp"

namespace vcc::passes {

// The marker of include/vcc/detail/check.hpp.
inline constexpr llvm::StringLiteral checked_cell_name = "vcc_check_cell";
// void (value): stands for a use of the value.
inline constexpr llvm::StringLiteral keep_name = "vcc_check_keep";

// Before flattening, which would otherwise drop the read of a cell whose value makes no difference.
void prepare_checks(llvm::Module& module);

// In place of outline_regions.
void instrument(llvm::Function& entry, const edf::Signature& signature);

// `hooks` is the kernel's edf::CheckHooks.
llvm::CallInst* call_hook(Builder& builder, llvm::Value* hooks, edf::Hook hook, llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace vcc::passes
