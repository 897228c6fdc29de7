// LLVM's SPIR-V back end takes only part of LLVM's language. These passes, in this order, leave a kernel with numbers
// of ordinary sizes, plain operations on them, and loads and stores.
#pragma once

#include <llvm/IR/Module.h>

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler::spirv {

// Leaves atomics on 32- and 64-bit integers only.
void legalise_atomics(llvm::Function& kernel);

// Leaves two-way branches, natural loops, and no division or conversion of an integer above 64 bits.
void legalise_control(llvm::Module& module, Optimizer& optimizer);

// Leaves the intrinsics that are one instruction of OpenCL's, and turns NVPTX's into calls of OpenCL's functions.
void legalise_intrinsics(llvm::Function& kernel);

// After the layout is frozen. Leaves shared memory with no first value, and makes instructions of its addresses.
void expose_shared_memory(llvm::Module& module, Optimizer& optimizer);

// Nothing is poison or undefined in what the device's compiler gets, and no hint reaches it.
void drop_poison(llvm::Function& kernel);

// Makes every address an i64, which becomes a pointer only for one access. SPIR-V's pointers have types, and the back
// end's guesses at them fail.
void legalise_pointers(llvm::Function& kernel);

// Splits each integer whose width is not 1, 8, 16, 32 or 64 into words of 64 bits, and widens arithmetic on one bit.
void legalise_integers(llvm::Function& kernel);

// Gives it the order of blocks, the names and the calling convention of an OpenCL kernel.
void declare_as_opencl(llvm::Function& kernel);

}  // namespace vcc::compiler::spirv
