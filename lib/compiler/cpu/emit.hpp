// Replaces a top-level region with the loops and the tasks that its schedule describes.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler {

// `schedule` must be legal. Returns the functions of its tasks.
llvm::SmallVector<llvm::Function*, 2> emit_cpu_region(const Region& region, const Schedule& schedule,
                                                      const Planning& planning, const edf::Signature* signature,
                                                      const llvm::Twine& task_name);

}  // namespace vcc::compiler
