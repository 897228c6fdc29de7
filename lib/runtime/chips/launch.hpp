// A launch on one chip, as a task.
#pragma once

#include <vcc/dry_run.hpp>

#include "runtime/chips/chip.hpp"

namespace vcc::detail {

struct PlannedLaunch {
  std::unique_ptr<Task> task;
  Work work;
};

using Futures = std::span<const FutureArgument>;

// Both throw vcc::Error for a fault in the arguments.
PlannedLaunch plan_launch(Chip& chip, Launcher& launcher, const Arguments& arguments, LaunchMode mode,
                          Futures futures = {});
Task* queue_launch(Chip& chip, Launcher& launcher, const Arguments& arguments, LaunchMode mode, Futures futures = {});

}  // namespace vcc::detail
