#include "support/loop_clock.hpp"

namespace vcc {
namespace {

thread_local LoopClock* running_clock = nullptr;

}  // namespace

LoopClock::LoopClock(Listener listener) : listener_(std::move(listener)) { running_clock = this; }

// A loop that fails does not say that it has ended.
LoopClock::~LoopClock() {
  enter(nullptr);
  running_clock = nullptr;
}

bool LoopClock::is_running() { return running_clock != nullptr; }

void LoopClock::enter(const char* location) noexcept {
  LoopClock* clock = running_clock;
  if (clock == nullptr) return;
  if (clock->location_ != nullptr) clock->listener_(clock->location_, clock->start_, std::chrono::steady_clock::now());
  clock->location_ = location;
  clock->start_ = std::chrono::steady_clock::now();
}

}  // namespace vcc
