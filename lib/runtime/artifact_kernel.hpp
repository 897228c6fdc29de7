// A kernel that only its artifact knows, on one chip. `vcc warmup` and the C interface launch through this.
#pragma once

#include "runtime/chips/launch.hpp"

namespace vcc::detail {

// Its launches must be done before it ends.
struct ArtifactKernel : Launcher {
  // There is no original body, so this throws vcc::Error if the chip cannot run the entry.
  ArtifactKernel(Chip& chip, const edf::Entry& entry) : Launcher(chip, Kernel::of(entry), entry), chip(chip) {}

  // In this thread's launch mode.
  Task* launch(const Arguments& arguments) { return queue_launch(chip, *this, arguments, launch_mode()); }

  Chip& chip;
};

}  // namespace vcc::detail
