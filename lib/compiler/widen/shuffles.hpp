// Moves cells between the order in which memory has them and the order of lanes.
#pragma once

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

unsigned length_of(const llvm::Value* vector);

// Gives `count` vectors, in which lane n of vector f is cell n * step + f. `load` is asked for no cell past the last of
// those.
llvm::SmallVector<llvm::Value*> load_fields(Builder& builder, unsigned lanes, unsigned step, unsigned count,
                                            llvm::function_ref<llvm::Value*(unsigned first, unsigned count)> load);

// The same for all `step` fields of `cells`, and back.
llvm::SmallVector<llvm::Value*> deinterleave(Builder& builder, llvm::Value* cells, unsigned step);
llvm::Value* interleave(Builder& builder, llvm::ArrayRef<llvm::Value*> fields);

// Element n of result r is element r of vector n. Both sizes are powers of two, and there are at least as many vectors
// as each has elements.
llvm::SmallVector<llvm::Value*> transpose(Builder& builder, llvm::ArrayRef<llvm::Value*> vectors);

// The same for vectors of up to 16 bytes, by shuffles that stay within 16 bytes, which every processor has.
llvm::SmallVector<llvm::Value*> transpose_windows(Builder& builder, llvm::ArrayRef<llvm::Value*> windows);

// True for lanes below `count`.
llvm::Value* first_lanes(Builder& builder, unsigned lanes, llvm::Value* count);

// For each lane, the sum of its integer and those before it.
llvm::Value* running_sums(Builder& builder, llvm::Value* values);

// For each lane, the number of active lanes before it.
llvm::Value* count_before(Builder& builder, llvm::Value* mask, llvm::Type* type);

}  // namespace vcc::compiler
