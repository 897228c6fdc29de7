// A launch on each chip of a context.
#pragma once

#include "runtime/chips/group.hpp"
#include "runtime/chips/launch.hpp"

namespace vcc::detail {

Task* queue_spread_launch(ChipGroup& chips, const Kernel& kernel, const Arguments& arguments, LaunchMode mode,
                          Futures futures);

}  // namespace vcc::detail
