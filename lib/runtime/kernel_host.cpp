#include "runtime/kernel_host.hpp"

#include "drivers/guarded.hpp"

namespace vcc::detail {

VccAddress KernelHost::allocate(Index bytes) {
  return buffers.emplace_back(Buffer::create(context, bytes, 1)).get()->address();
}

void KernelHost::release(VccAddress address) noexcept {
  std::erase_if(buffers, [&](const BufferRef& buffer) { return buffer.get()->address() == address; });
}

void KernelHost::serve(VccLaunch& launch) {
  launch.runtime = this;
  launch.allocate = [](void* self, std::uint64_t bytes, VccAddress* address, VccMessage* why) {
    return drivers::guarded(why,
                            [&] { *address = static_cast<KernelHost*>(self)->allocate(static_cast<Index>(bytes)); });
  };
  launch.release = [](void* self, VccAddress address) { static_cast<KernelHost*>(self)->release(address); };
}

Buffer* find_buffer(const std::vector<BufferRef>& buffers, VccAddress address) {
  for (const BufferRef& buffer : buffers)
    if (buffer.get()->address() == address) return buffer.get();
  return nullptr;
}

// The builtins, as an original body calls them.

void* vcc_allocate(KernelHost* host, Index bytes) { return reinterpret_cast<void*>(host->allocate(bytes)); }

void vcc_release(KernelHost* host, void* address) noexcept { host->release(reinterpret_cast<VccAddress>(address)); }

}  // namespace vcc::detail
