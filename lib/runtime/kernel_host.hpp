// The memory that a running kernel asks for with ctx.alloc.
#pragma once

#include <vector>

#include "runtime/buffer.hpp"

namespace vcc::detail {

// What the kernel neither releases nor returns is freed with this, so a kernel that fails leaks nothing.
struct KernelHost {
  ContextState* context;  // null for the host's memory
  std::vector<BufferRef> buffers;
  bool zeroes_memory = false;

  VccAddress allocate(Index bytes);
  void release(VccAddress address) noexcept;

  // Routes a driver's callbacks here.
  void serve(VccLaunch& launch);
};

// The one of `buffers` that starts at `address`, or null.
Buffer* find_buffer(const std::vector<BufferRef>& buffers, VccAddress address);

}  // namespace vcc::detail
