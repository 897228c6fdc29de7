#include <cstring>

#include "drivers/builtin.hpp"
#include "support/guarded.hpp"
#include "support/host_memory.hpp"
#include "support/limits.hpp"
#include "support/machine.hpp"

namespace vcc::drivers {
namespace {

VccStatus describe(std::uint32_t index, VccDeviceInfo* info, VccMessage* why) {
  if (index != 0) return failed(why, "there is one cpu device");
  *info = {.model = "original function bodies, on one thread",
           .target = nullptr,
           .levels = nullptr,
           .memory_bytes = usable_memory(),
           .cores = 1,
           .pointer_bits = 8 * sizeof(void*),
           .flags = VCC_DEVICE_HOST_MEMORY,
           .preference = 0,
           .features = nullptr};
  return VCC_OK;
}

VccStatus open(std::uint32_t, VccCores, VccDevice** device, VccMessage*) {
  *device = nullptr;
  return VCC_OK;
}

VccStatus allocate(VccDevice*, std::uint64_t bytes, VccAddress* address, VccMessage* why) {
  return guarded(why, [&] { *address = reinterpret_cast<VccAddress>(allocate_host_memory(bytes)); });
}

void free(VccDevice*, VccAddress address, std::uint64_t bytes) {
  free_host_memory(reinterpret_cast<void*>(address), bytes);
}

VccStatus write(VccDevice*, VccAddress to, const void* from, std::uint64_t bytes, VccMessage*) {
  std::memcpy(reinterpret_cast<void*>(to), from, bytes);
  return VCC_OK;
}

VccStatus read(VccDevice*, void* to, VccAddress from, std::uint64_t bytes, VccMessage*) {
  std::memcpy(to, reinterpret_cast<const void*>(from), bytes);
  return VCC_OK;
}

}  // namespace

const VccDriver& cpu() {
  static constexpr VccDriver driver{.version = VCC_DRIVER_VERSION,
                                    .name = "cpu",
                                    .describe = describe,
                                    .open = open,
                                    .close = [](VccDevice*) {},
                                    .allocate = allocate,
                                    .free = free,
                                    .write = write,
                                    .read = read,
                                    .load = nullptr,
                                    .unload = nullptr,
                                    .run = nullptr,
                                    .finalize = nullptr,
                                    .assemble = nullptr,
                                    .copy = nullptr};
  return driver;
}

}  // namespace vcc::drivers
