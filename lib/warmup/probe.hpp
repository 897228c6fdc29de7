// Finds a device without starting its driver in this process. Launches run in children, and CUDA and OpenCL do not
// survive a fork.
#pragma once

#include "runtime/device/device.hpp"
#include "support/files.hpp"

namespace vcc::warmup {

// As detail::find_device, for the artifacts in `folder`. The listing's strings last as long as the process.
detail::DeviceListing probe_device(std::string_view name, const fs::path& folder);

}  // namespace vcc::warmup
