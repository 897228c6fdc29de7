#include "drivers/gpu/driver.hpp"

#include "drivers/gpu/run.hpp"
#include "support/guarded.hpp"

namespace vcc::gpu {
namespace {

Device& device_of(VccDevice* device) { return *reinterpret_cast<Device*>(device); }

template <auto Method, class... Arguments>
VccStatus in_turn(VccDevice* device, Arguments... arguments, VccMessage* why) {
  return guarded(why, [&] {
    const auto turn = device_of(device).turn();
    (device_of(device).commands().*Method)(arguments...);
  });
}

VccStatus allocate(VccDevice* device, std::uint64_t bytes, VccAddress* address, VccMessage* why) {
  return guarded(why, [&] { *address = device_of(device).allocate(bytes); });
}

VccStatus load(VccDevice* device, const VccImage* image, VccModule** module, VccMessage* why) {
  return guarded(why, [&] { *module = reinterpret_cast<VccModule*>(new Module(device_of(device), *image)); });
}

VccStatus run_entry(VccDevice* device, VccModule* module, std::uint32_t entry, const VccLaunch* launch,
                    VccMessage* why) {
  return guarded(why, [&] { run(device_of(device), *reinterpret_cast<Module*>(module), entry, *launch); });
}

// The child of a fork must not call the vendor's library, even to let go of what it has inherited.
void unload(VccDevice* device, VccModule* module) {
  if (!device_of(device).is_inherited()) delete reinterpret_cast<Module*>(module);
}

void close(VccDevice* device) {
  if (!device_of(device).is_inherited()) delete &device_of(device);
}

}  // namespace

VccDriver common_driver() {
  VccDriver driver{};
  driver.version = VCC_DRIVER_VERSION;
  driver.close = close;
  driver.allocate = allocate;
  driver.free = [](VccDevice* device, VccAddress address, std::uint64_t) { device_of(device).free(address); };
  driver.write = in_turn<&CommandQueue::write, VccAddress, const void*, std::uint64_t>;
  driver.read = in_turn<&CommandQueue::read, void*, VccAddress, std::uint64_t>;
  driver.copy = in_turn<&CommandQueue::copy, VccAddress, VccAddress, std::uint64_t>;
  driver.load = load;
  driver.unload = unload;
  driver.run = run_entry;
  return driver;
}

VccDevice* open_device(std::unique_ptr<CommandQueue> commands) {
  return reinterpret_cast<VccDevice*>(new Device(std::move(commands)));
}

}  // namespace vcc::gpu
