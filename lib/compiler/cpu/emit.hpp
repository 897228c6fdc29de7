// Replaces a top-level region with the loops and the tasks that its schedule describes.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

// `schedule` must be legal. Returns the function of its tasks, or null if it has no threads.
llvm::Function* emit_cpu_region(const Region& region, const Schedule& schedule, const Planning& planning,
                                const llvm::Twine& task_name);

}  // namespace vcc::compiler
