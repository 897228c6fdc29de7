// The calls that checked code is made of.
#pragma once

#include "compiler/ir/builder.hpp"
#include "edf/check_abi.hpp"

namespace vcc::compiler {

// The marker of include/vcc/detail/check.hpp.
inline constexpr llvm::StringLiteral checked_cell_name = "vcc_check_cell";
// void (value): stands for a use of the value.
inline constexpr llvm::StringLiteral keep_name = "vcc_check_keep";

// `hooks` is the kernel's edf::CheckHooks.
llvm::CallInst* call_hook(Builder& builder, llvm::Value* hooks, edf::Hook hook, llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace vcc::compiler
