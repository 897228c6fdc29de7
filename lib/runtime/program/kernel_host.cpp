#include "runtime/program/kernel_host.hpp"

#include <algorithm>

#include "support/guarded.hpp"

namespace vcc::detail {

VccAddress KernelHost::allocate(Index bytes) {
  const Buffer& buffer = *buffers.emplace_back(Buffer::create(memory, bytes, 1)).get();
  if (zeroes_memory) {
    const std::vector<char> zeros(std::min<std::uint64_t>(buffer.bytes(), 1 << 18));
    for (std::uint64_t done = 0; done < buffer.bytes(); done += zeros.size())
      memory->device().write(buffer.address() + done, zeros.data(),
                             std::min<std::uint64_t>(zeros.size(), buffer.bytes() - done));
  }
  return buffer.address();
}

void KernelHost::release(VccAddress address) noexcept {
  std::erase_if(buffers, [&](const BufferRef& buffer) { return buffer.get()->address() == address; });
}

void KernelHost::serve(VccLaunch& launch) {
  launch.runtime = this;
  launch.allocate = [](void* self, std::uint64_t bytes, VccAddress* address, VccMessage* why) {
    return guarded(why, [&] { *address = static_cast<KernelHost*>(self)->allocate(static_cast<Index>(bytes)); });
  };
  launch.release = [](void* self, VccAddress address) { static_cast<KernelHost*>(self)->release(address); };
}

// The builtins, as an original body calls them.

void* vcc_allocate(KernelHost* host, Index bytes) { return reinterpret_cast<void*>(host->allocate(bytes)); }

void vcc_release(KernelHost* host, void* address) noexcept { host->release(reinterpret_cast<VccAddress>(address)); }

}  // namespace vcc::detail
