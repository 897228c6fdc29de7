// Turns the builtins into calls through edf::Host, and a failure into a return of 1.
//
//   call @vcc_fail(...); unreachable    ->    call %host->fail(%host, ...); ret i32 1
#pragma once

#include "compiler/ir/builder.hpp"
#include "edf/control_abi.hpp"

namespace vcc::compiler {

llvm::CallInst* call_back(Builder& builder, edf::Callback callback, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);

// Leaves the function if `failed`, because a callback has already recorded why.
void abandon_if(Builder& builder, llvm::Value* failed);

// An edf::EntryFunction that calls the kernel, which becomes internal.
llvm::Function& wrap_entry(llvm::Function& kernel, const std::string& symbol);

// For an entry or a task, with everything inlined: it returns i32, and its first parameter is the host.
void lower_callbacks(llvm::Function& function);

}  // namespace vcc::compiler
