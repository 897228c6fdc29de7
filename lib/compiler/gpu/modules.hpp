// A GPU's variant is lowered in one module, and then parted: the control code is for the host, and the kernels for the
// device.
#pragma once

#include <llvm/IR/Module.h>

namespace vcc::compiler::gpu {

enum class Side { Control, Kernels };

// Adds the functions of one side to `whole`, with what they need.
void take_side(llvm::Module& whole, std::unique_ptr<llvm::Module> variant, Side side);

void drop_control_code(llvm::Module& module);

// Throws if the kernels call a function, since a GPU has no library.
void check_kernels_are_whole(const llvm::Module& module);

}  // namespace vcc::compiler::gpu
