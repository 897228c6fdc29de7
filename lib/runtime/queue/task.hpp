// One piece of queued work, and its outcome.
#pragma once

#include <vcc/driver.h>
#include <vcc/detail/runtime.hpp>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/queue/queue_use.hpp"

namespace vcc::detail {

class Device;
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

  // Whether it has started, and waits for someone to ask for its outcome.
  bool is_underway() const { return underway_.load(std::memory_order_relaxed) && !done(); }

  void let_go() {
    if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  // Once it is done.
  void throw_if_failed() const;

  // Throws on failure. Either way it lets go of its inputs, so that a future that is kept does not hold their memory.
  virtual void run() = 0;

  // The queue calls these in place of run(), so that a task may leave its work in a device's own queue. If start() says
  // that it has, complete() waits for that. A task starts before the earlier ones are complete only if it can overlap.
  virtual bool can_overlap() const { return false; }
  virtual bool start() { return run(), false; }
  virtual void complete() {}

  // Of a launch on that device, from its start until it is complete.
  virtual VccTicket* ticket_on(const Device&) const { return nullptr; }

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
  std::atomic<bool> underway_{false};
  std::atomic<bool> done_{false};
  std::shared_ptr<Queue> queue_;
  // Not an exception_ptr, whose count ThreadSanitizer cannot see, so that it would report races in users' programs.
  std::optional<std::string> error_;
  std::atomic<bool> awaited_{false};

  // Guarded by the queue's mutex.
  std::uint64_t number_ = 0;  // from 1, in the order of issue
  bool needs_completing_ = false;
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
