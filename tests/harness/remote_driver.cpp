#include "harness/remote_driver.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

struct VccDevice {
  std::mutex mutex;
  std::map<VccAddress, std::vector<char>> blocks;
};

namespace vcc::test {
namespace {

// The top bit is set, to catch sign extension.
constexpr VccAddress first_address = 0xe000'0000;

VccStatus failed(VccMessage* why, const char* text) {
  std::snprintf(why->text, sizeof why->text, "%s", text);
  return VCC_FAILED;
}

VccStatus describe(std::uint32_t index, VccDeviceInfo* info, VccMessage* why) {
  static constexpr const char* levels[] = {"v1", nullptr};
  if (index >= 2) return failed(why, "there are two remote devices");
  *info = {.model = "a device for tests",
           .target = "remote",
           .levels = levels,
           .memory_bytes = remote_memory_bytes,
           .cores = 1,
           .pointer_bits = 32,
           .flags = VCC_DEVICE_EMULATED,
           .preference = 1000,
           .features = nullptr};
  return VCC_OK;
}

VccStatus open(std::uint32_t, VccCores, VccDevice** device, VccMessage*) {
  *device = new VccDevice;
  ++remote_activity().open_devices;
  return VCC_OK;
}

void close(VccDevice* device) {
  if (!device->blocks.empty()) std::abort();
  --remote_activity().open_devices;
  delete device;
}

VccStatus allocate(VccDevice* device, std::uint64_t bytes, VccAddress* address, VccMessage* why) {
  if (bytes == 0) return failed(why, "the runtime asked for no bytes");
  const std::lock_guard lock(device->mutex);
  VccAddress start = first_address;
  for (const auto& [taken, block] : device->blocks) {
    if (start + bytes <= taken) break;
    start = (taken + block.size() + 63) / 64 * 64;
  }
  if (start + bytes > first_address + remote_memory_bytes) {
    ++remote_activity().refusals;
    return failed(why, "the remote device is full");
  }
  device->blocks[start].assign(bytes, 1);
  *address = start;
  ++remote_activity().allocations;
  return VCC_OK;
}

void free(VccDevice* device, VccAddress address, std::uint64_t bytes) {
  const std::lock_guard lock(device->mutex);
  if (device->blocks.at(address).size() != bytes) std::abort();
  device->blocks.erase(address);
}

// Null unless all the bytes lie in one allocation.
char* locate(VccDevice* device, VccAddress address, std::uint64_t bytes) {
  const std::lock_guard lock(device->mutex);
  auto after = device->blocks.upper_bound(address);
  if (after == device->blocks.begin()) return nullptr;
  auto& [start, block] = *--after;
  return address + bytes <= start + block.size() ? block.data() + (address - start) : nullptr;
}

VccStatus move(void* to, const void* from, std::uint64_t bytes, VccMessage* why) {
  if (remote_activity().unplugged) return failed(why, "the remote device is unplugged");
  if (to == nullptr || from == nullptr) return failed(why, "the runtime reached outside an allocation");
  std::memcpy(to, from, bytes);
  return VCC_OK;
}

VccStatus write(VccDevice* device, VccAddress to, const void* from, std::uint64_t bytes, VccMessage* why) {
  ++remote_activity().writes;
  return move(locate(device, to, bytes), from, bytes, why);
}

VccStatus read(VccDevice* device, void* to, VccAddress from, std::uint64_t bytes, VccMessage* why) {
  ++remote_activity().reads;
  return move(to, locate(device, from, bytes), bytes, why);
}

[[maybe_unused]] const VccStatus registered = [] {
  VccMessage why;
  return vcc_register_driver(&remote_driver(), &why);
}();

}  // namespace

RemoteActivity& remote_activity() {
  static RemoteActivity activity;
  return activity;
}

const VccDriver& remote_driver() {
  static constexpr VccDriver driver{.version = VCC_DRIVER_VERSION,
                                    .name = "remote",
                                    .describe = describe,
                                    .open = open,
                                    .close = close,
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

}  // namespace vcc::test
