// What a GPU thread can ask and do. It is written in NVPTX's intrinsics and address spaces, which the SPIR-V back end
// translates. Axis 0 of a grid runs along a region's last index.
#pragma once

#include "compiler/ir/builder.hpp"
#include "edf/gpu_abi.hpp"

namespace vcc::compiler::gpu {

inline constexpr unsigned global_space = 1;
inline constexpr unsigned shared_space = 3;

enum class Id { Thread, BlockSize, Block, GridSize };

// As an i64.
llvm::Value* emit_id(Builder& builder, Id id, unsigned axis);

// Which of those an intrinsic reads.
std::optional<std::pair<Id, unsigned>> id_read_by(llvm::Intrinsic::ID intrinsic);

void emit_block_barrier(Builder& builder);

// New memory that a block's threads share, aligned to 16 bytes or more.
llvm::Constant* shared_memory(llvm::Module& module, std::uint64_t bytes, llvm::Align alignment = llvm::Align(16));

// One of the addresses that the driver gives each kernel. It is a call of this name until the kernel is whole.
inline constexpr llvm::StringLiteral given_address_name = "vcc.given_address";
llvm::Value* emit_given_address(Builder& builder, edf::Word word);

// Keeps LLVM from unrolling the loops that `function` has so far. Their steps are not constant, and most run once.
void keep_loops_rolled(llvm::Function& function);

}  // namespace vcc::compiler::gpu
