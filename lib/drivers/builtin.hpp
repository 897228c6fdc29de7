// The drivers that come with the runtime.
#pragma once

#include <vcc/driver.h>

namespace vcc::drivers {

// Runs compiled code on this machine's cores.
const VccDriver& native();

// Has only memory, so every launch on it runs the original body.
const VccDriver& cpu();

// Runs compiled code on a Hexagon that QEMU emulates.
const VccDriver& hexagon();

// Each opens its vendor's library at the first `describe`. That is slow, and the process can then no longer use the
// device in the child of a fork.
const VccDriver& cuda();
const VccDriver& opencl();

}  // namespace vcc::drivers
