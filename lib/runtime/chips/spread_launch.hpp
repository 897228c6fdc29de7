// A launch on each chip of a context.
#pragma once

#include "runtime/launch.hpp"

namespace vcc::detail {

Task* queue_spread_launch(ContextState& context, const Kernel& kernel, const Arguments& arguments, LaunchMode mode);

}  // namespace vcc::detail
