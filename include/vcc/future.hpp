// The result of queued work.
#pragma once

#include <vcc/detail/runtime.hpp>

#include <coroutine>
#include <utility>

namespace vcc {

// May be dropped: the work still happens, and its error is thrown by the next wait on its context.
template <class R>
class Future {
 public:
  using Decoder = R (*)(detail::Task*, const detail::Slot*);

  Future() = default;
  Future(detail::Task* task, Decoder decode) : task_(task), decode_(decode) {}
  Future(Future&& other) noexcept : task_(std::exchange(other.task_, nullptr)), decode_(other.decode_) {}
  Future& operator=(Future other) noexcept {
    std::swap(task_, other.task_);
    std::swap(decode_, other.decode_);
    return *this;
  }
  ~Future() {
    if (!detail::compiling_kernels && task_ != nullptr) detail::drop(task_);
  }

  // Waits for the work. A result that holds a tensor can be taken once.
  R get() const {
    detail::host_only("wait for a future");
    const detail::Slot* results = detail::wait(task_);
    return decode_(task_, results);
  }

  bool await_ready() const { return detail::is_done(task_); }
  bool await_suspend(std::coroutine_handle<> waiter) const { return detail::resume_when_done(task_, waiter); }
  R await_resume() const { return get(); }

 private:
  detail::Task* task_ = nullptr;
  Decoder decode_ = nullptr;
};

}  // namespace vcc
