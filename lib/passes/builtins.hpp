// The functions of include/vcc/detail/builtins.hpp, and the entry function, as passes meet them.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace vcc::passes {

// void (ptr host, ptr arguments, ptr results)
inline constexpr llvm::StringLiteral entry_name = "vcc.kernel";

inline constexpr llvm::StringLiteral fail_name = "vcc_fail";
inline constexpr llvm::StringLiteral allocate_name = "vcc_allocate";
inline constexpr llvm::StringLiteral release_name = "vcc_release";
inline constexpr llvm::StringLiteral refuse_name = "vcc_refuse";

llvm::Function& entry_of(llvm::Module& module);

// The name of the function that `value` calls directly, or "".
llvm::StringRef callee_name(const llvm::Value& value);

// A snapshot, so that the calls can be changed while it is walked.
llvm::SmallVector<llvm::CallInst*> calls_to(llvm::Function& caller, llvm::StringRef name);

// A call that fails the launch with this text.
llvm::CallInst* emit_failure(llvm::IRBuilderBase& builder, llvm::StringRef message);

// Which argument slot `value` is a load of.
std::optional<std::size_t> argument_slot(const llvm::Value& value);

}  // namespace vcc::passes
