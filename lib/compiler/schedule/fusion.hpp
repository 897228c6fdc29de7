// Plans which regions run inside the tasks of a later one. That depends on the schedules of them all.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

// Asks for as much fusion as there may be.
void ask_for_fusion(Schedule& schedule, const Planning& planning);

// Lowers each `fuse` to what is legal. No region is in two groups.
void settle_fusion(llvm::ArrayRef<Region> regions, llvm::MutableArrayRef<Schedule> schedules, const Planning& planning);

}  // namespace vcc::compiler
