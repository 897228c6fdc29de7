// The memory that a running kernel asks for with ctx.alloc.
#pragma once

#include <vector>

#include "runtime/memory/buffer.hpp"

namespace vcc::detail {

// What the kernel neither releases nor returns is freed with this, so a kernel that fails leaks nothing.
struct KernelHost {
  DeviceMemory* memory;  // null for the host's memory
  std::vector<BufferRef> buffers;
  bool zeroes_memory = false;
  bool is_rehearsal = false;  // so it prints nothing

  VccAddress allocate(Index bytes);
  void release(VccAddress address) noexcept;

  // Routes a driver's callbacks here.
  void serve(VccLaunch& launch);
};

}  // namespace vcc::detail
