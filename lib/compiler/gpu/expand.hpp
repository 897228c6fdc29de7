// Writes out what neither GPU back end does as C++ means it.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

namespace vcc::compiler::gpu {

// As a loop, which takes the place of the call.
void expand_memory_intrinsic(llvm::MemIntrinsic& call);

// As a loop around a compare-and-swap of 32 or 64 bits, which stops early where nothing would change.
void expand_with_swaps(llvm::AtomicRMWInst& atomic);

// For memory that no other thread touches.
void make_plain(llvm::Instruction& atomic);

// For a whole kernel: atomics on a thread's own memory, and the scope of the other atomics.
void expand_for_device(llvm::Function& kernel);

}  // namespace vcc::compiler::gpu
