// One launch: its control code runs on the calling thread, and queues its regions on the device.
#pragma once

#include "drivers/gpu/module.hpp"

namespace vcc::gpu {

// As in driver.h. Both throw vcc::Error.
Ticket& start(Device& device, Module& module, std::uint32_t entry, const VccLaunch& launch,
              std::span<const VccLateArgument> late);
void finish(Device& device, Ticket& ticket, std::uint64_t* results);

}  // namespace vcc::gpu
