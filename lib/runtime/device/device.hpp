// A device, opened through its driver.
#pragma once

#include <vcc/error.hpp>

#include <span>

#include "runtime/device/device_list.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {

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

  bool can_copy_strided() const { return has(&VccDriver::copy_strided); }
  void copy_strided(VccAddress to, VccAddress from, std::uint64_t cell_bytes, std::span<const VccCopyLoop> loops) const;

  void borrow(VccAddress address, std::uint64_t bytes) const;
  void give_back(VccAddress address, std::uint64_t bytes) const noexcept;

  VccModule* load(const VccImage& image) const;
  void unload(VccModule* module) const noexcept;
  void run(VccModule* module, std::uint32_t entry, const VccLaunch& launch) const;

  // Whether its calls may return before their work is done. The next two are only for such a device.
  bool queues() const { return has(&VccDriver::start) && !has_host_memory(); }
  VccTicket* start(VccModule* module, std::uint32_t entry, const VccLaunch& launch,
                   std::span<const VccLateArgument> late) const;
  void finish(VccTicket* ticket, std::uint64_t* results) const;
  void wait() const;

 private:
  // One of version 2's functions.
  bool has(auto function) const { return listing_.driver->version >= 2 && listing_.driver->*function != nullptr; }

  DeviceListing listing_;
  VccDevice* handle_ = nullptr;
};

}  // namespace vcc::detail
