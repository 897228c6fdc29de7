// Plans how a top-level region is cut into tasks for threads.
#pragma once

#include "compiler/schedule/candidate.hpp"
#include "compiler/transform/private_tables.hpp"

namespace vcc::compiler {

// Adds that to a schedule whose loops are planned.
void plan_tasks(const Region& region, llvm::ArrayRef<PrivateTable> tables, Schedule& schedule);

}  // namespace vcc::compiler
