// Spreads a top-level region over threads. Its indices are cut into boxes, each box is a task, and the results of a
// reduction's tasks are merged in order. The cut depends on the shape alone, so the bits of a result do not depend on
// how many threads there are. A region too small for two tasks is called directly.
#pragma once

#include "compiler/analysis/work_bound.hpp"
#include "compiler/ir/box.hpp"
#include "compiler/schedule/schedule.hpp"

namespace vcc::compiler {

// `work` is that of one iteration, taken before the body was changed. Returns the task's function.
llvm::Function* run_on_threads(const Region& region, const Box& box, const Schedule& schedule, const WorkBound& work,
                               const llvm::Twine& task_name);

}  // namespace vcc::compiler
