// Runs the stages of a pipeline in the tasks of its last, for the launches that this suits. The regions stay, for the
// others.
//
// A task takes some rows of the last stage, a *step* at a time. For each step, each earlier stage computes the rows
// that are new to its window. Its scratch tensors are never touched: it gets pointers that are moved so that those rows
// fall into memory of the task's own. Rows at the border between two tasks are computed by both.
#pragma once

#include "compiler/analysis/stages.hpp"
#include "compiler/cpu/emission.hpp"

namespace vcc::compiler {

// `bodies` are copies of the stages' own, from before their boxes were written.
void emit_fused_stages(const Pipeline& pipeline, llvm::ArrayRef<llvm::Function*> bodies,
                       llvm::ArrayRef<CalledRegion> stages, const Schedule& schedule, const Emission& emission);

}  // namespace vcc::compiler
