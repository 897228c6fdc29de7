// One piece of queued work, and its outcome.
#pragma once

#include <vcc/detail/runtime.hpp>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/queue/queue_use.hpp"

namespace vcc::detail {

class Queue;

// Its owners are its queue, its future and the launches that take its result, and the last to let go deletes it.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  const Slot* results() const { return results_.data(); }
  BufferRef take_result_buffer(std::size_t index);
  Queue& queue() const { return *queue_; }
  bool done() const { return done_.load(std::memory_order_acquire); }

  // Whether it is done, and results() is its one result.
  bool has_result() const { return done() && !error_ && ambiguity_.empty(); }

  void let_go() {
    if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  // Once it is done.
  void throw_if_failed() const;

  // Throws on failure. Either way it lets go of its inputs, so that a future that is kept does not hold their memory.
  virtual void run() = 0;

  // Of all the chips, or of one. They throw vcc::Error if there is no such thing. Null past the last chip.
  const Slot* common_results() const;
  const Slot* results_on(Index chip) const;

 protected:
  std::vector<Slot> results_;
  std::vector<BufferRef> result_buffers_;
  Index chip_count_ = 1;
  std::vector<Slot> each_;  // chip by chip, where there are several
  std::string ambiguity_;   // why `results_` does not stand for all of them

 private:
  friend Queue;

  std::atomic<int> owners_{2};
  std::atomic<bool> done_{false};
  std::shared_ptr<Queue> queue_;
  // Not an exception_ptr, whose count ThreadSanitizer cannot see, so that it would report races in users' programs.
  std::optional<std::string> error_;
  std::atomic<bool> awaited_{false};

  // Guarded by the queue's mutex.
  std::vector<QueueUse*> held_;
  bool dropped_ = false;
  bool error_seen_ = false;
  std::vector<Waiter> waiters_;
};

template <class Work>
std::unique_ptr<Task> task_of(Work work) {
  struct Plain final : Task {
    explicit Plain(Work given) : work(std::move(given)) {}
    void run() override { Work(std::move(work))(); }

    Work work;
  };
  return std::make_unique<Plain>(std::move(work));
}

}  // namespace vcc::detail
