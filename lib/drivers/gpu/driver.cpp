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
    (device_of(device).*Method)(arguments...);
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
  return guarded(why, [&] {
    Ticket& ticket = start(device_of(device), *reinterpret_cast<Module*>(module), entry, *launch, {});
    finish(device_of(device), ticket, launch->results);
  });
}

VccStatus start_entry(VccDevice* device, VccModule* module, std::uint32_t entry, const VccLaunch* launch,
                      const VccLateArgument* late, std::size_t late_count, VccTicket** ticket, VccMessage* why) {
  return guarded(why, [&] {
    Ticket& started = start(device_of(device), *reinterpret_cast<Module*>(module), entry, *launch, {late, late_count});
    *ticket = reinterpret_cast<VccTicket*>(&started);
  });
}

VccStatus finish_ticket(VccDevice* device, VccTicket* ticket, std::uint64_t* results, VccMessage* why) {
  if (ticket == nullptr) return in_turn<&Device::wait>(device, why);
  return guarded(why, [&] { finish(device_of(device), *reinterpret_cast<Ticket*>(ticket), results); });
}

VccStatus copy_strided(VccDevice* device, VccAddress to, VccAddress from, std::uint64_t cell_bytes,
                       const VccCopyLoop* loops, std::size_t loop_count, VccMessage* why) {
  return guarded(why, [&] {
    const auto turn = device_of(device).turn();
    device_of(device).copy_strided({to, from, cell_bytes, {loops, loops + loop_count}});
  });
}

VccStatus borrow(VccDevice* device, VccAddress address, std::uint64_t bytes, VccMessage* why) {
  return guarded(why, [&] {
    const auto turn = device_of(device).turn();
    device_of(device).commands().admit(address, bytes);
    device_of(device).allocations().add_borrowed({address, address + bytes});
  });
}

// If the wait fails, the device will do no more work.
void give_back(VccDevice* device, VccAddress address, std::uint64_t bytes) {
  VccMessage ignored;
  in_turn<&Device::wait>(device, &ignored);
  device_of(device).allocations().remove_borrowed({address, address + bytes});
}

// The child of a fork must not call the vendor's library, even to let go of what it has inherited.
void unload(VccDevice* device, VccModule* module) {
  if (device_of(device).is_inherited()) return;
  // After a wait that has failed, its kernels may still be queued.
  VccMessage ignored;
  in_turn<&Device::wait>(device, &ignored);
  delete reinterpret_cast<Module*>(module);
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
  driver.write = in_turn<&Device::write, VccAddress, const void*, std::uint64_t>;
  driver.read = in_turn<&Device::read, void*, VccAddress, std::uint64_t>;
  driver.copy = in_turn<&Device::copy, VccAddress, VccAddress, std::uint64_t>;
  driver.load = load;
  driver.unload = unload;
  driver.run = run_entry;
  driver.start = start_entry;
  driver.finish = finish_ticket;
  if (!copy_kernels_for_cuda().empty()) driver.copy_strided = copy_strided;
  driver.borrow = borrow;
  driver.give_back = give_back;
  return driver;
}

VccDevice* open_device(std::unique_ptr<CommandQueue> commands) {
  return reinterpret_cast<VccDevice*>(new Device(std::move(commands)));
}

}  // namespace vcc::gpu
