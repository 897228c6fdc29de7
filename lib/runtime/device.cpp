#include "runtime/device.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "drivers/builtin.hpp"
#include "drivers/guarded.hpp"
#include "support/fork_safe_mutex.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

ForkSafeMutex& drivers_mutex() {
  static auto& mutex = *new ForkSafeMutex;
  return mutex;
}

// Never destroyed, since a static destructor may open a context.
std::vector<const VccDriver*>& registered_drivers() {
  static auto& all = *new std::vector<const VccDriver*>{&drivers::native(), &drivers::cpu()};
  return all;
}

bool is_complete(const VccDriver& driver) {
  const bool code = driver.load == nullptr || (driver.unload != nullptr && driver.run != nullptr);
  return code && driver.name != nullptr && driver.describe != nullptr && driver.open != nullptr &&
         driver.close != nullptr && driver.allocate != nullptr && driver.free != nullptr && driver.write != nullptr &&
         driver.read != nullptr;
}

template <class Function, class... Args>
void call(Function function, Args... args) {
  VccMessage why;
  why.text[0] = '\0';
  if (function(args..., &why) == VCC_OK) return;
  why.text[sizeof why.text - 1] = '\0';
  throw Error(why.text[0] != '\0' ? why.text : "the driver failed and gave no reason");
}

DeviceListing best_device(const std::vector<DeviceListing>& devices) {
  // Every machine has the native device. If it is absent a setting is wrong, and running slowly would hide that.
  const DeviceListing* best = &devices.front();
  if (!best->absent.empty()) throw Error(best->absent);
  for (const DeviceListing& device : devices)
    if (device.absent.empty() && (device.info.flags & VCC_DEVICE_EMULATED) == 0 &&
        device.info.preference > best->info.preference)
      best = &device;
  return *best;
}

}  // namespace

std::vector<std::string> DeviceListing::levels() const {
  std::vector<std::string> names;
  for (const char* const* level = info.levels; level != nullptr && *level != nullptr; ++level)
    names.emplace_back(*level);
  return names;
}

std::vector<DeviceListing> list_devices() {
  const std::lock_guard lock(drivers_mutex());
  std::vector<DeviceListing> devices;
  for (const VccDriver* driver : registered_drivers()) {
    for (std::uint32_t index = 0;; ++index) {
      DeviceListing device{index == 0 ? driver->name : cat(driver->name, ':', index), driver, index, {}, {}};
      VccMessage why{"the driver gave no reason"};
      const bool present = driver->describe(index, &device.info, &why) == VCC_OK;
      if (!present) device.absent = why.text;
      if (present || index == 0) devices.push_back(std::move(device));
      if (!present) break;
    }
  }
  return devices;
}

DeviceListing find_device(std::string_view name) {
  const std::vector<DeviceListing> devices = list_devices();
  const std::string wanted = name.empty() ? environment("VCC_DEVICE").value_or("") : std::string(name);
  if (wanted.empty()) return best_device(devices);

  std::vector<std::string> known;
  for (const DeviceListing& device : devices) {
    if (wanted == device.name || wanted == cat(device.driver->name, ':', device.index)) {
      if (device.absent.empty()) return device;
      throw Error(cat("the device '", wanted, "' is absent: ", device.absent));
    }
    if (device.absent.empty()) known.push_back(device.name);
  }
  throw Error(cat(name.empty() ? "VCC_DEVICE is '" : "the device is '", wanted,
                  "', which is not one of this machine's: ", join(known, ", ")));
}

Device::Device(DeviceListing listing) : listing_(std::move(listing)) {
  call(listing_.driver->open, listing_.index, &handle_);
}

Device::~Device() { listing_.driver->close(handle_); }

VccAddress Device::allocate(std::uint64_t bytes) const {
  if (bytes > listing_.info.memory_bytes)
    throw Error(cat("out of memory: cannot allocate ", byte_size(bytes), " on ", listing_.name, ", which has ",
                    byte_size(listing_.info.memory_bytes)));
  VccAddress address = 0;
  call(listing_.driver->allocate, handle_, bytes, &address);
  return address;
}

void Device::free(VccAddress address, std::uint64_t bytes) const noexcept {
  listing_.driver->free(handle_, address, bytes);
}

void Device::write(VccAddress to, const void* from, std::uint64_t bytes) const {
  call(listing_.driver->write, handle_, to, from, bytes);
}

void Device::read(void* to, VccAddress from, std::uint64_t bytes) const {
  call(listing_.driver->read, handle_, to, from, bytes);
}

VccModule* Device::load(const VccImage& image) const {
  if (listing_.driver->load == nullptr) throw Error("its driver loads no code");
  VccModule* module = nullptr;
  call(listing_.driver->load, handle_, &image, &module);
  return module;
}

void Device::unload(VccModule* module) const noexcept { listing_.driver->unload(handle_, module); }

void Device::run(VccModule* module, std::uint32_t entry, const VccLaunch& launch) const {
  call(listing_.driver->run, handle_, module, entry, &launch);
}

}  // namespace vcc::detail

VccStatus vcc_register_driver(const VccDriver* driver, VccMessage* why) {
  return vcc::drivers::guarded(why, [&] {
    if (driver->version != VCC_DRIVER_VERSION)
      throw vcc::Error(vcc::cat("the driver has version ", driver->version, ", but this runtime needs version ",
                                VCC_DRIVER_VERSION));
    if (!vcc::detail::is_complete(*driver)) throw vcc::Error("the driver lacks its name or one of its functions");
    const std::lock_guard lock(vcc::detail::drivers_mutex());
    auto& all = vcc::detail::registered_drivers();
    if (std::ranges::any_of(all, [&](const VccDriver* other) { return std::string_view(other->name) == driver->name; }))
      throw vcc::Error(vcc::cat("there is already a driver named '", driver->name, "'"));
    all.push_back(driver);
  });
}
