// The part of driver.h that is the same for every GPU.
#pragma once

#include "drivers/gpu/command_queue.hpp"

namespace vcc::gpu {

// It still needs its name, `describe` and `open`.
VccDriver common_driver();

// What `open` gives.
VccDevice* open_device(std::unique_ptr<CommandQueue> commands);

}  // namespace vcc::gpu
