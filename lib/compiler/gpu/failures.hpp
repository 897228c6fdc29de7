// A GPU thread that fails fills in the launch's edf::FailureRecord, if it is the first, and returns.
#pragma once

#include "compiler/gpu/intrinsics.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler::gpu {

// Returns as after a failure, because another thread has recorded one.
void emit_leave(Builder& builder);

// Lowers both, in a function with everything inlined. It returns void, or else an i1 that is true after a failure.
void return_on_failure(llvm::Function& function);

}  // namespace vcc::compiler::gpu
