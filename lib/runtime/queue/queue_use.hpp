// How one buffer stands with the queues. Memory that the program has dropped, and that only queued work keeps, is
// counted for the whole process, so that an issuer that gets far ahead can be made to wait.
#pragma once

#include <atomic>
#include <cstdint>

namespace vcc::detail {

class QueueUse {
 public:
  explicit QueueUse(std::uint64_t bytes) : bytes_(bytes) {}
  ~QueueUse() { set_dropped(false); }

  // For each reference that belongs to a task which has not started.
  void enter() { references_.fetch_add(1, std::memory_order_relaxed); }
  void leave() { references_.fetch_sub(1, std::memory_order_relaxed); }
  long references() const { return references_.load(std::memory_order_relaxed); }

  void set_dropped(bool dropped) {
    if (is_dropped_.load(std::memory_order_relaxed) == dropped || is_dropped_.exchange(dropped) == dropped) return;
    dropped ? all_dropped_bytes += bytes_ : all_dropped_bytes -= bytes_;
  }

  static std::uint64_t dropped_bytes() { return all_dropped_bytes.load(std::memory_order_relaxed); }

 private:
  static inline std::atomic<std::uint64_t> all_dropped_bytes;

  std::uint64_t bytes_;
  std::atomic<long> references_{0};
  std::atomic<bool> is_dropped_{false};
};

}  // namespace vcc::detail
