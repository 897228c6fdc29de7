// Queued work, with the Python objects that it needs alive.
#pragma once

#include "python/arguments.hpp"

namespace vcc::python {

class Future {
 public:
  // Calls `queue`, which takes a VccFuture**, without the interpreter's lock. With `will_wait`, it begins the wait too.
  template <class Queue>
  Future(std::unique_ptr<Arguments> arguments, nb::object owner, bool will_wait, Queue queue)
      : arguments_(std::move(arguments)), owner_(std::move(owner)) {
    forget_finished_work(false);
    const nb::gil_scoped_release unlocked;
    check(queue(&future_));
    is_done_ = will_wait && vcc_poll(future_, signal_interval) != 0;
  }

  Future(Future&& other) noexcept;
  Future& operator=(Future&&) = delete;
  ~Future();

  bool is_done();

  // Waits, and raises what a signal's handler does. A tensor is a Tensor, and a struct its bytes.
  nb::object result();

  // Lets go of what dropped futures held for work that has since ended: all of them, or the oldest.
  static void forget_finished_work(bool looks_at_all);

  // Whether work is still running whose wait a signal has ended.
  static bool has_interrupted_work();

  // `result` calls it with a value that has such things, and with whether an argument was on the device.
  nb::object finish;

 private:
  static constexpr double signal_interval = 0.02;  // in seconds

  VccFuture* future_ = nullptr;
  std::unique_ptr<Arguments> arguments_;
  nb::object owner_;  // of the code
  bool has_tensors_ = arguments_ && arguments_->has_tensors;
  bool is_done_ = false;
  bool was_interrupted_ = false;
};

}  // namespace vcc::python
