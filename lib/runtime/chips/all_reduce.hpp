// Combines the copies that the chips have of each part of a tensor.
#pragma once

#include "runtime/chips/group.hpp"

namespace vcc::detail {

Task* queue_all_reduce(ChipGroup& chips, const Window& window, const char* element, Reduce operation);

}  // namespace vcc::detail
