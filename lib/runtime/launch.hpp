// Issuing a launch.
#pragma once

#include <vcc/dry_run.hpp>

#include "runtime/context_state.hpp"

namespace vcc::detail {

Task* queue_launch(ContextState& context, Launcher& launcher, const Arguments& arguments, LaunchMode mode);

}  // namespace vcc::detail
