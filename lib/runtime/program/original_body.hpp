// Runs a kernel as the host compiler built it.
#pragma once

#include <span>

#include "runtime/program/kernel.hpp"
#include "runtime/program/kernel_host.hpp"

namespace vcc::detail {

// Leaves `results` and `host` as the device's own code would have. `buffers` has one entry for each tensor argument.
// Where the host cannot address the device's memory, each buffer is staged once, so arguments that overlap still do.
void run_original_body(const Kernel& kernel, KernelHost& host, std::span<const Slot> arguments,
                       const std::vector<BufferRef>& buffers, std::span<Slot> results);

}  // namespace vcc::detail
