// The local variables whose life begins and ends within one trip of a loop, so that each trip can have its own.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace vcc::compiler {

// Outside the loop, their addresses are used only in arithmetic that can be repeated inside it.
llvm::SmallVector<llvm::AllocaInst*> locals_of_a_trip(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

}  // namespace vcc::compiler
