// The functions of include/vcc/detail/builtins.hpp, the entry function, and the calls that passes leave for one
// another.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace vcc::compiler {

// void (ptr host, ptr arguments, ptr results)
inline constexpr llvm::StringLiteral entry_name = "vcc.kernel";

inline constexpr llvm::StringLiteral fail_name = "vcc_fail";
inline constexpr llvm::StringLiteral allocate_name = "vcc_allocate";
inline constexpr llvm::StringLiteral release_name = "vcc_release";
inline constexpr llvm::StringLiteral refuse_name = "vcc_refuse";

// i64 (): the lane's position in its vector.
inline constexpr llvm::StringLiteral lane_name = "vcc.lane";
// void (i1 condition, the operands of vcc_fail...)
inline constexpr llvm::StringLiteral fail_if_name = "vcc.fail_if";
// ptr (i64 bytes): memory of this thread's, aligned to 64 bytes, until its next call.
inline constexpr llvm::StringLiteral scratch_name = "vcc.scratch";
// How the names begin of (x, n) -> x * 2^n, for a whole number n in a float. They are left for Feature::Scale.
inline constexpr const char* scale_prefix = "vcc_math_scale_";
// float (float x): 1 / sqrt(x), to 14 bits. It is left for Feature::InverseRoot.
inline constexpr const char* inverse_root_name = "vcc.inverse_root";

llvm::Function& entry_of(llvm::Module& module);

// The name of the function that `value` calls directly, or "".
llvm::StringRef callee_name(const llvm::Value& value);

// A snapshot, so that the calls can be changed while it is walked.
llvm::SmallVector<llvm::CallInst*> calls_to(llvm::Function& caller, llvm::StringRef name);

// A call that fails the launch with this text.
llvm::CallInst* emit_failure(llvm::IRBuilderBase& builder, llvm::StringRef message);
llvm::CallInst* emit_failure(llvm::IRBuilderBase& builder, llvm::Value* format, llvm::Value* text, llvm::Value* number);

// Memory for the launch, which must be released.
llvm::Value* emit_allocation(llvm::IRBuilderBase& builder, llvm::Value* bytes);
void emit_release(llvm::IRBuilderBase& builder, llvm::Value* memory);

// Memory of this thread's, until its next such call.
llvm::Value* emit_scratch(llvm::IRBuilderBase& builder, llvm::Value* bytes);

llvm::Value* emit_lane(llvm::IRBuilderBase& builder);

// In a kernel's entry function.
llvm::Value* emit_slot(llvm::IRBuilderBase& builder, std::size_t number);

// Which argument slot `value` is a load of.
std::optional<std::size_t> argument_slot(const llvm::Value& value);

// The loads of argument slots that hold integers. `visit` may erase the load.
void for_each_slot_load(llvm::Function& entry, llvm::function_ref<void(llvm::LoadInst&, std::size_t slot)> visit);

}  // namespace vcc::compiler
