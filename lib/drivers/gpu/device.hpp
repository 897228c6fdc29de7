// A GPU as one context has opened it.
#pragma once

#include <map>
#include <mutex>

#include "drivers/gpu/command_queue.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vcc::gpu {

struct Allocation {
  VccAddress begin = 0;
  VccAddress end = 0;
};

class Device {
 public:
  explicit Device(std::unique_ptr<CommandQueue> commands) : commands_(std::move(commands)), owner_(current_process()) {}

  // Throws vcc::Error in the child of a fork.
  CommandQueue& commands() const;
  bool is_inherited() const { return owner_ != current_process(); }

  // The right to use the queue. A launch holds it while the runtime allocates, and that may write.
  std::unique_lock<std::recursive_mutex> turn();

  VccAddress allocate(std::uint64_t bytes);
  void free(VccAddress address) noexcept;

  // Empty if no live allocation holds the address.
  Allocation allocation_at(VccAddress address);

 private:
  static int current_process();

  std::unique_ptr<CommandQueue> commands_;
  int owner_;
  std::recursive_mutex queue_mutex_;
  ForkSafeMutex allocations_mutex_;
  std::map<VccAddress, VccAddress> ends_;
};

// Memory of the driver's own.
class Block {
 public:
  Block(Device& device, std::uint64_t bytes) : device_(device), address_(bytes != 0 ? device.allocate(bytes) : 0) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    if (address_ != 0) device_.free(address_);
  }

  VccAddress address() const { return address_; }

 private:
  Device& device_;
  VccAddress address_;
};

}  // namespace vcc::gpu
