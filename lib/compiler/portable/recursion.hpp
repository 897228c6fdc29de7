// Makes a loop of a function that calls itself, with a stack of its own in a local array, so that it can be inlined
// like any other. A call saves what is live and jumps to the start, and a return jumps back to where the frame says. A
// launch that fills that stack fails.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// It calls no function that has a body but itself. False, with no change, if it holds a parallel loop.
bool lower_recursion(llvm::Function& function, Optimizer& optimizer);

// The portable IR gives each stack a size that any device can afford. This shares out a larger total, or with 0 keeps
// that size.
void size_stacks(llvm::Module& module, std::uint64_t total_bytes);

}  // namespace vcc::compiler
