// Control code runs on the host, but all that a region can reach is in device memory. So a local whose address goes
// anywhere moves there too, and every access that is not plainly to the host's memory goes through the driver:
//
//   %x = load float, ptr %tensor    ->    host->read(&x, %tensor, 4)
#pragma once

#include <llvm/IR/Instructions.h>

#include <string>
#include <vector>

namespace vcc::compiler::gpu {

// For an address that the driver has given. The mark does not survive LLVM's passes.
void mark_as_host_address(llvm::Instruction& address);

// For an entry with everything inlined, before lower_callbacks. Returns the locations of the loops that touch tensors.
std::vector<std::string> reach_device_memory(llvm::Function& entry);

}  // namespace vcc::compiler::gpu
