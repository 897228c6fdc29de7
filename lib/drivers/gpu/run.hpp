// One launch: the control code runs on this thread, and queues its regions.
#pragma once

#include "drivers/gpu/module.hpp"

namespace vcc::gpu {

// The device is idle when it returns, or throws vcc::Error.
void run(Device& device, Module& module, std::uint32_t entry, const VccLaunch& launch);

}  // namespace vcc::gpu
