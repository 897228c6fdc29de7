// Keeps memory that tensors have let go of, so that allocating in a loop asks nothing of the system or of a driver.
#pragma once

#include <vcc/driver.h>
#include <vcc/error.hpp>

#include <deque>
#include <functional>
#include <map>

#include "runtime/queue/queue.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {

struct OutOfMemory : Error {
  using Error::Error;
};

class Pool {
 public:
  struct Block {
    VccAddress address = 0;
    std::uint64_t bytes = 0;
  };

  // `allocate` throws vcc::Error when there is no room.
  Pool(std::function<VccAddress(std::uint64_t)> allocate, std::function<void(Block)> free);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { trim(); }

  // For host tensors, and for the devices whose memory is the host's.
  static Pool& host();

  // Throws OutOfMemory.
  Block take(std::uint64_t bytes);
  void give_back(Block block) noexcept;

  // Frees all that is not in use.
  void trim() noexcept;

 private:
  struct Idle {
    VccAddress address;
    std::uint64_t since;
  };

  Block take_fresh(std::uint64_t bytes);
  void shrink_to(std::uint64_t idle_bytes) noexcept;

  std::function<VccAddress(std::uint64_t)> allocate_;
  std::function<void(Block)> free_;
  ForkSafeMutex mutex_;
  std::map<std::uint64_t, std::deque<Idle>> idle_;  // by size, oldest first
  std::uint64_t idle_bytes_ = 0;
  std::uint64_t used_bytes_ = 0;
  std::uint64_t most_used_bytes_ = 0;
  std::uint64_t clock_ = 0;
};

// What queued work holds may be just the memory that `allocate` lacks. So before a refusal stands, that work is done.
template <class Allocate>
auto allocate_or_wait(Allocate allocate) {
  try {
    return allocate();
  } catch (const OutOfMemory&) {
    if (!Queue::finish_all()) throw;
  }
  return allocate();
}

}  // namespace vcc::detail
