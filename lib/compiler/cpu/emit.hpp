// Replaces a kernel's top-level regions with the loops and the tasks that their schedules describe.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler {

// The schedules must be legal. Returns the functions of the tasks, whose names begin with `symbol`.
llvm::SmallVector<llvm::Function*> emit_cpu_regions(llvm::ArrayRef<Region> regions, llvm::ArrayRef<Schedule> schedules,
                                                    const Planning& planning, const edf::Signature* signature,
                                                    const std::string& symbol);

}  // namespace vcc::compiler
