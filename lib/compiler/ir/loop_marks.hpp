// Has a kernel's control code tell the profiler which top-level loop it is in (edf::LoopHook).
//
//   region(...)    ->    if (hook) hook("k.cpp:12:3");  region(...);  if (hook) hook(null);
#pragma once

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

// Regions that run as one get one mark, which names them all.
void mark_regions(llvm::ArrayRef<Region> group);

// The outermost of the source's plain loops that hold no region.
void mark_plain_loops(llvm::Function& entry);

// The marks are calls until this, so that no pass takes the hook for a tensor. Without `has_hook` they go.
void lower_loop_marks(llvm::Function& function, bool has_hook);

}  // namespace vcc::compiler
