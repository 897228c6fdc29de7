// The devices that the drivers offer, and the choice of one by its name.
#pragma once

#include <vcc/driver.h>
#include <vcc/detail/builtins.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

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

}  // namespace vcc::detail
