// Drivers, and a device opened through one.
#pragma once

#include <vcc/driver.h>
#include <vcc/detail/builtins.hpp>
#include <vcc/error.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {

// A device, or the reason that a driver has none.
struct VCC_API DeviceListing {
  std::string name;
  const VccDriver* driver = nullptr;
  std::uint32_t index = 0;
  VccDeviceInfo info{};
  std::string absent;
  std::uint32_t first_core = 0;  // of the `info.cores` that it has

  std::vector<std::string> levels() const;
};

VCC_API std::vector<DeviceListing> list_devices();

std::vector<DeviceListing> devices_of(const VccDriver& driver);

// In one process.
inline constexpr int most_chips = 1024;

// Says whether the program has kernels for a target: a GPU is the best device only if it does.
using HasCode = std::function<bool(std::string_view)>;

// "driver", "driver:chip" or "driver:chip/first-last", or several with commas between. An empty name means VCC_DEVICE,
// or else the best device. Throws vcc::Error if there is no such device.
VCC_API std::vector<DeviceListing> find_chips(std::string_view names, const HasCode& has_code = {});

// The first of those.
VCC_API DeviceListing find_device(std::string_view name, const HasCode& has_code = {});

// Passes a VccMessage last, and throws it as a vcc::Error.
template <class Function, class... Args>
void call_driver(Function function, Args... args) {
  VccMessage why;
  why.text[0] = '\0';
  const MayRunTools scope;
  if (function(args..., &why) == VCC_OK) return;
  why.text[sizeof why.text - 1] = '\0';
  throw Error(why.text[0] != '\0' ? why.text : "the driver failed and gave no reason");
}

// driver.h with ownership and exceptions.
class Device {
 public:
  explicit Device(DeviceListing listing);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const DeviceListing& listing() const { return listing_; }
  bool has_host_memory() const { return (listing_.info.flags & VCC_DEVICE_HOST_MEMORY) != 0; }

  VccAddress allocate(std::uint64_t bytes) const;
  void free(VccAddress address, std::uint64_t bytes) const noexcept;
  void write(VccAddress to, const void* from, std::uint64_t bytes) const;
  void read(void* to, VccAddress from, std::uint64_t bytes) const;

  bool can_copy() const { return listing_.driver->copy != nullptr; }
  void copy(VccAddress to, VccAddress from, std::uint64_t bytes) const;

  VccModule* load(const VccImage& image) const;
  void unload(VccModule* module) const noexcept;
  void run(VccModule* module, std::uint32_t entry, const VccLaunch& launch) const;

 private:
  DeviceListing listing_;
  VccDevice* handle_ = nullptr;
};

}  // namespace vcc::detail
