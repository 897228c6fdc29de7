// Issuing a launch.
#pragma once

#include <vcc/dry_run.hpp>

#include "runtime/context_state.hpp"

namespace vcc::detail {

struct PlannedLaunch {
  std::unique_ptr<Task> task;
  Work work;
};

// Both are for one chip. They throw vcc::Error for a fault in the arguments.
PlannedLaunch plan_launch(ContextState& context, Launcher& launcher, const Arguments& arguments, LaunchMode mode);
Task* queue_launch(ContextState& context, Launcher& launcher, const Arguments& arguments, LaunchMode mode);

}  // namespace vcc::detail
