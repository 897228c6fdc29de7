#include "runtime/device/device.hpp"

#include "support/text.hpp"

namespace vcc::detail {

Device::Device(DeviceListing listing) : listing_(std::move(listing)) {
  call_driver(listing_.driver->open, listing_.index, VccCores{listing_.first_core, listing_.info.cores}, &handle_);
}

Device::~Device() { listing_.driver->close(handle_); }

VccAddress Device::allocate(std::uint64_t bytes) const {
  if (bytes > listing_.info.memory_bytes)
    throw Error(cat("out of memory: cannot allocate ", byte_size(bytes), " on ", listing_.name, ", which has ",
                    byte_size(listing_.info.memory_bytes)));
  VccAddress address = 0;
  call_driver(listing_.driver->allocate, handle_, bytes, &address);
  return address;
}

void Device::free(VccAddress address, std::uint64_t bytes) const noexcept {
  listing_.driver->free(handle_, address, bytes);
}

void Device::write(VccAddress to, const void* from, std::uint64_t bytes) const {
  call_driver(listing_.driver->write, handle_, to, from, bytes);
}

void Device::read(void* to, VccAddress from, std::uint64_t bytes) const {
  call_driver(listing_.driver->read, handle_, to, from, bytes);
}

void Device::copy(VccAddress to, VccAddress from, std::uint64_t bytes) const {
  call_driver(listing_.driver->copy, handle_, to, from, bytes);
}

void Device::copy_strided(VccAddress to, VccAddress from, std::uint64_t cell_bytes,
                          std::span<const VccCopyLoop> loops) const {
  call_driver(listing_.driver->copy_strided, handle_, to, from, cell_bytes, loops.data(), loops.size());
}

void Device::borrow(VccAddress address, std::uint64_t bytes) const {
  if (has(&VccDriver::borrow)) return call_driver(listing_.driver->borrow, handle_, address, bytes);
  if (!has_host_memory())
    throw Error(cat("the device ", listing_.name, " cannot borrow memory; use Context::share or to_hbm"));
}

void Device::give_back(VccAddress address, std::uint64_t bytes) const noexcept {
  if (has(&VccDriver::give_back)) listing_.driver->give_back(handle_, address, bytes);
}

VccModule* Device::load(const VccImage& image) const {
  if (listing_.driver->load == nullptr) throw Error("its driver loads no code");
  VccModule* module = nullptr;
  call_driver(listing_.driver->load, handle_, &image, &module);
  return module;
}

void Device::unload(VccModule* module) const noexcept { listing_.driver->unload(handle_, module); }

void Device::run(VccModule* module, std::uint32_t entry, const VccLaunch& launch) const {
  call_driver(listing_.driver->run, handle_, module, entry, &launch);
}

VccTicket* Device::start(VccModule* module, std::uint32_t entry, const VccLaunch& launch,
                         std::span<const VccLateArgument> late) const {
  VccTicket* ticket = nullptr;
  call_driver(listing_.driver->start, handle_, module, entry, &launch, late.data(), late.size(), &ticket);
  return ticket;
}

void Device::finish(VccTicket* ticket, std::uint64_t* results) const {
  call_driver(listing_.driver->finish, handle_, ticket, results);
}

void Device::wait() const {
  if (queues()) finish(nullptr, nullptr);
}

}  // namespace vcc::detail
