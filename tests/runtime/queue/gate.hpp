// Functions that run as original bodies on `cpu`, one of which can hold a queue still.
#pragma once

#include <atomic>

#include "harness/tensors.hpp"

namespace vcc::test {

inline std::atomic<bool> gate_open;
inline std::atomic<bool> at_gate;

inline void wait_at_gate(vcc::Context&) {
  at_gate = true;
  at_gate.notify_all();
  gate_open.wait(false);
}

// Keeps the queue's thread busy, so that later work is sure to be pending.
class Gate {
 public:
  explicit Gate(vcc::Context& ctx) {
    gate_open = at_gate = false;
    launch<wait_at_gate>(ctx);
    at_gate.wait(false);
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  static void open() {
    gate_open = true;
    gate_open.notify_all();
  }
};

inline void increment(View<int, m<N>> number) { ++number(0); }
inline int first(View<const int, m<N>> values) { return values(0); }
inline void fail_with(vcc::Context&, int which) {
  vcc::require(false, which == 1 ? "first failure" : "second failure");
}

}  // namespace vcc::test
