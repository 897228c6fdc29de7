// What PTX's instructions compute for one thread.
#pragma once

#include "kernel.hpp"

namespace vcc::ptx {

// One for each result. An instruction that sets the carry has that as its last.
std::vector<Function> computation(const Opcode& opcode);

// The new value of the cell.
Function atomic_update(const Opcode& opcode, Space space);

// The lane to read.
Function shuffle_source(const Opcode& opcode);

}  // namespace vcc::ptx
