// What stands behind a vcc::Context. The files of this folder are the functions that the public headers call.
#pragma once

#include "runtime/chips/group.hpp"

namespace vcc::detail {

// It ends with the vcc::Context. Its chips last as long as their buffers do.
class ContextState {
 public:
  std::shared_ptr<ChipGroup> chips;
};

// For launches that have no tensor and no Context& to say where they run.
ChipGroup& implicit_chips(bool cpu_only);

}  // namespace vcc::detail
