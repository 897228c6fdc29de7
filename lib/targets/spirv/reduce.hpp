// The steps that reduce a kernel, in their order.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::targets::spirv {

// Leaves atomics on 32- and 64-bit integers only.
void reduce_atomics(llvm::Function& kernel);

// Leaves the intrinsics that are one instruction of OpenCL's, and turns NVPTX's into calls of OpenCL's functions.
void reduce_intrinsics(llvm::Function& kernel);

// Makes every address an i64, which becomes a pointer only for one access. SPIR-V's pointers have types, and the back
// end's guesses at them fail. The layout must be frozen, and no value an aggregate.
void reduce_pointers(llvm::Function& kernel);

// Splits each integer whose width is not 1, 8, 16, 32 or 64 into words of 64 bits, and widens arithmetic on one bit.
// None above 64 bits may be divided, or converted to or from floating point.
void reduce_integers(llvm::Function& kernel);

}  // namespace vcc::targets::spirv
