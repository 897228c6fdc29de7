// Plans how a top-level region is cut into tasks for threads.
#pragma once

#include "compiler/schedule/schedule.hpp"
#include "compiler/transform/private_tables.hpp"

namespace vcc::compiler {

// Enough for 128 threads to finish together. A reduction has fewer, since their number decides its bits.
inline constexpr unsigned most_tasks = 1024;

// Adds that to a schedule whose loops are planned.
void plan_tasks(const Region& region, llvm::ArrayRef<PrivateTable> tables, Schedule& schedule);

}  // namespace vcc::compiler
