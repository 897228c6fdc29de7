// Runs a kernel that its device has no code for: as native code if there is that, or else as the host compiler built
// it.
#pragma once

#include <span>

#include "runtime/program/kernel_host.hpp"
#include "runtime/program/program.hpp"

namespace vcc::detail {

// A kernel's code for the host's own processor, which takes the place of another device's.
struct StandIn {
  // Null unless `program` has a problem, on a device with memory of its own, and there is such code.
  static std::unique_ptr<StandIn> of(const Program& program, DeviceMemory& memory);

  StandIn(const std::shared_ptr<DeviceMemory>& native, const Kernel& kernel)
      : memory(native), program(kernel, native->device(), native->settings()) {}

  std::shared_ptr<DeviceMemory> memory;
  Program program;
};

// Leaves `results` and `host` as the device's own code would have. `buffers` has one entry for each tensor argument.
// Where the host cannot address the device's memory, each buffer is staged once, so arguments that overlap still do.
void fall_back(const Kernel& kernel, const StandIn* stand_in, KernelHost& host, std::span<const Slot> arguments,
               const std::vector<BufferRef>& buffers, std::span<Slot> results);

}  // namespace vcc::detail
