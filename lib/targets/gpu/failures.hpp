// A GPU thread that fails fills in the launch's edf::FailureRecord, if it is the first, and returns.
#pragma once

#include "passes/region.hpp"
#include "targets/gpu/hardware.hpp"

namespace vcc::targets::gpu {

// Whether the function, or a region inside it, calls vcc_fail.
bool can_fail(llvm::Function& function);

// Returns as after a failure, because another thread has recorded one.
void emit_leave(Builder& builder);

// Lowers both, in a function with everything inlined. It returns void, or else an i1 that is true after a failure.
void return_on_failure(llvm::Function& function);

}  // namespace vcc::targets::gpu
