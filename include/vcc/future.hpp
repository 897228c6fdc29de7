// The result of queued work.
#pragma once

#include <vcc/detail/runtime.hpp>

#include <coroutine>
#include <utility>
#include <vector>

namespace vcc {
namespace detail {
struct Sender;
}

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

  // Waits, and gives what the kernel returned on each chip.
  auto each() const {
    detail::host_only("wait for a future");
    std::vector<R> all;
    while (const detail::Slot* results = detail::wait(task_, static_cast<Index>(all.size())))
      all.push_back(decode_(task_, results));
    return all;
  }

  // Whether get() would return without waiting.
  bool ready() const { return detail::is_done(task_); }

  // A coroutine that has to wait resumes on the context's own thread.
  bool await_ready() const { return ready(); }
  bool await_suspend(std::coroutine_handle<> waiter) const {
    const auto resume = [](void* address) { std::coroutine_handle<>::from_address(address).resume(); };
    return detail::call_when_done(task_, {waiter.address(), resume});
  }
  R await_resume() const { return get(); }

  // `co_await future.resume_on(post)` calls `post(handle)` once the work is done, and goes on wherever that handle is
  // then called.
  template <class Post>
  auto resume_on(Post post) const& {
    return Posting<const Future&, Post>{*this, std::move(post)};
  }
  template <class Post>
  auto resume_on(Post post) && {
    return Posting<Future, Post>{std::move(*this), std::move(post)};
  }

  // Calls `callback(future)` once the work is done: here if it is already, and otherwise on the context's own thread.
  // The callback must not throw.
  template <class Callback>
  void then(Callback callback) && {
    struct Pending {
      Future future;
      Callback callback;
    };
    const auto finish = [](void* state) noexcept {
      auto* pending = static_cast<Pending*>(state);
      pending->callback(std::move(pending->future));
      delete pending;
    };
    detail::Task* task = task_;
    auto* pending = new Pending{std::move(*this), std::move(callback)};
    if (!detail::call_when_done(task, {pending, finish})) finish(pending);
  }

 private:
  friend detail::Sender;

  template <class Held, class Post>
  struct Posting {
    Held future;
    Post post;
    std::coroutine_handle<> waiter = {};

    bool await_ready() const { return false; }
    void await_suspend(std::coroutine_handle<> handle) {
      waiter = handle;
      // The coroutine may resume, and destroy this, before the call returns.
      const auto hand_on = [](void* state) {
        auto& self = *static_cast<Posting*>(state);
        Post own = std::move(self.post);
        own(std::coroutine_handle<>(self.waiter));
      };
      if (!detail::call_when_done(future.task_, {this, hand_on})) hand_on(this);
    }
    R await_resume() const { return future.get(); }
  };

  detail::Task* task_ = nullptr;
  Decoder decode_ = nullptr;
};

}  // namespace vcc
