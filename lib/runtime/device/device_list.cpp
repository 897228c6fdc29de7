#include "runtime/device/device_list.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <charconv>

#include "drivers/builtin.hpp"
#include "runtime/device/driver_list.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// "2-3", "2-" or "2".
DeviceListing with_cores(DeviceListing device, std::string_view range) {
  const auto number = [](std::string_view text, std::uint32_t& value) {
    const auto [end, code] = std::from_chars(text.data(), text.data() + text.size(), value);
    return code == std::errc() && end == text.data() + text.size();
  };
  const std::size_t dash = range.find('-');
  std::uint32_t last = device.info.cores - 1;
  if (!number(range.substr(0, dash), device.first_core) ||
      (!range.ends_with('-') && !number(range.substr(dash + 1), last)) || device.first_core > last ||
      last >= device.info.cores)
    throw Error(cat("the device ", device.name, " has no cores '", range, "'; it has 0-", device.info.cores - 1));
  if (last - device.first_core + 1 == device.info.cores) return device;
  device.name += cat('/', device.first_core, '-', last);
  device.info.cores = last - device.first_core + 1;
  return device;
}

// With the libraries that gave no driver. The drivers that are not wanted are not started.
template <class Wanted>
std::vector<DeviceListing> devices_where(Wanted wanted) {
  std::vector<DeviceListing> devices;
  for (const auto& [driver, name, fault] : list_drivers()) {
    if (driver == nullptr) devices.push_back({name, nullptr, 0, {}, fault});
    if (driver == nullptr || !wanted(*driver)) continue;
    for (std::uint32_t index = 0;; ++index) {
      DeviceListing device{index == 0 ? name : cat(name, ':', index), driver, index, {}, {}};
      VccMessage why{"the driver gave no reason"};
      const bool present = driver->describe(index, &device.info, &why) == VCC_OK;
      if (!present) device.absent = why.text;
      if (present ? (device.info.flags & VCC_DEVICE_UNUSABLE) == 0 : index == 0) devices.push_back(std::move(device));
      if (!present) break;
    }
  }
  return devices;
}

DeviceListing best_device(const std::vector<DeviceListing>& devices) {
  // Every machine has the native device. If it is absent a setting is wrong, and running slowly would hide that.
  const DeviceListing* best = &devices.front();
  if (!best->absent.empty()) throw Error(best->absent);
  for (const DeviceListing& device : devices)
    if (device.driver == nullptr) warn_once(device.absent, device.absent);
  for (const DeviceListing& device : devices)
    if (device.absent.empty() && (device.info.flags & VCC_DEVICE_EMULATED) == 0 &&
        device.info.preference > best->info.preference)
      best = &device;
  return *best;
}

DeviceListing device_named(const std::string& wanted, bool is_setting) {
  const std::size_t slash = wanted.find('/');
  const std::string chip = wanted.substr(0, slash);
  const std::string family = chip.substr(0, chip.find(':'));
  for (const DeviceListing& device : devices_where([&](const VccDriver& driver) { return driver.name == family; })) {
    if (device.driver == nullptr) continue;
    if (!device.absent.empty()) throw Error(cat("the device '", wanted, "' is absent: ", device.absent));
    if (chip == family || chip == cat(family, ':', device.index))
      return slash == std::string::npos ? device : with_cores(device, wanted.substr(slash + 1));
  }

  std::vector<std::string> known;
  std::string faults;
  for (const DeviceListing& device : list_devices()) {
    if (device.driver == nullptr) faults += "; " + device.absent;
    if (device.absent.empty()) known.push_back(device.name);
  }
  throw Error(cat(is_setting ? "VCC_DEVICE is '" : "the device is '", wanted,
                  "', which is not one of this machine's: ", join(known, ", "), faults));
}

}  // namespace

std::vector<std::string> DeviceListing::levels() const {
  std::vector<std::string> names;
  for (const char* const* level = info.levels; level != nullptr && *level != nullptr; ++level)
    names.emplace_back(*level);
  return names;
}

std::vector<DeviceListing> list_devices() {
  return devices_where([](const VccDriver&) { return true; });
}

std::vector<DeviceListing> devices_of(const VccDriver& driver) {
  std::vector<DeviceListing> all = devices_where([&](const VccDriver& other) { return &other == &driver; });
  std::erase_if(all, [](const DeviceListing& device) { return !device.absent.empty(); });
  return all;
}

std::vector<DeviceListing> find_chips(std::string_view names, const HasCode& has_code) {
  const std::string wanted = names.empty() ? environment("VCC_DEVICE").value_or("") : std::string(names);
  if (wanted.empty()) {
    return {best_device(devices_where([&](const VccDriver& driver) {
      // That driver has not run on hardware, so it is used only when named.
      if (&driver == &drivers::cuda()) return false;
      return &driver != &drivers::opencl() || !has_code || has_code(driver.name);
    }))};
  }
  if (std::ranges::count(wanted, ',') >= most_chips) throw Error(cat("a context has at most ", most_chips, " chips"));
  std::vector<DeviceListing> chips;
  std::istringstream list(wanted + ',');
  for (std::string name; std::getline(list >> std::ws, name, ',');) chips.push_back(device_named(name, names.empty()));
  return chips;
}

DeviceListing find_device(std::string_view name, const HasCode& has_code) { return find_chips(name, has_code).front(); }

}  // namespace vcc::detail
