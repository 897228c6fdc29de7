// Strided cells reach their lanes by whole-vector loads and shuffles, which cost a fraction of a gather.
#pragma once

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

// Gives the vector whose lane n is cell n * step. `load` is asked for no cell past the last lane's.
llvm::Value* load_interleaved(Builder& builder, unsigned lanes, unsigned step,
                              llvm::function_ref<llvm::Value*(unsigned first, unsigned count)> load);

// Element n of result r is element r of vector n. Both sizes are powers of two, and there are at least as many vectors
// as each has elements.
llvm::SmallVector<llvm::Value*> transpose(Builder& builder, llvm::ArrayRef<llvm::Value*> vectors);

}  // namespace vcc::compiler
