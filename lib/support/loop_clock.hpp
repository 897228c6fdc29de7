// Times the top-level loops of the kernel that this thread runs, for VCC_PROFILE.
#pragma once

#include <chrono>
#include <functional>

namespace vcc {

// Hears of loops for as long as it lives.
class LoopClock {
 public:
  using Time = std::chrono::steady_clock::time_point;
  using Listener = std::function<void(const char* location, Time start, Time end)>;

  explicit LoopClock(Listener listener);
  LoopClock(const LoopClock&) = delete;
  LoopClock& operator=(const LoopClock&) = delete;
  ~LoopClock();

  // A driver that queues a loop must then wait for it.
  static bool is_running();

  // An edf::LoopHook.
  static void enter(const char* location) noexcept;

 private:
  Listener listener_;
  const char* location_ = nullptr;
  Time start_;
};

}  // namespace vcc
