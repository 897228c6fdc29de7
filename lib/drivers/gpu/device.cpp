#include "drivers/gpu/device.hpp"

#include <unistd.h>
#include <vcc/error.hpp>

namespace vcc::gpu {

int Device::current_process() { return getpid(); }

CommandQueue& Device::commands() const {
  if (is_inherited()) throw Error("this context belongs to the parent process: a GPU cannot be used after a fork");
  return *commands_;
}

std::unique_lock<std::recursive_mutex> Device::turn() {
  // A thread of the parent's may have held the lock.
  commands();
  return std::unique_lock(queue_mutex_);
}

VccAddress Device::allocate(std::uint64_t bytes) {
  // An atomic on one byte works on the word around it.
  const VccAddress address = commands().allocate((bytes + 3) / 4 * 4);
  const std::lock_guard lock(allocations_mutex_);
  ends_[address] = address + bytes;
  return address;
}

void Device::free(VccAddress address) noexcept {
  if (is_inherited()) return;
  {
    const std::lock_guard lock(allocations_mutex_);
    ends_.erase(address);
  }
  commands_->free(address);
}

Allocation Device::allocation_at(VccAddress address) {
  const std::lock_guard lock(allocations_mutex_);
  const auto after = ends_.upper_bound(address);
  if (after == ends_.begin() || std::prev(after)->second <= address) return {};
  return {std::prev(after)->first, std::prev(after)->second};
}

}  // namespace vcc::gpu
