// A context's work, run one task at a time in the order it was issued.
//
// Waking a thread costs tens of microseconds, so whoever is already awake does the work: the issuer of a small task
// that finds the queue idle, and any thread that waits. The queue's own thread runs what nobody is waiting for.
//
// A task on a GPU only starts its work. It is then *underway*, as is every task after it, until someone wants the
// outcome of one. So a run of launches costs one wait for the device.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "runtime/queue/task.hpp"

namespace vcc::detail {

// Small work runs at once if the queue is idle. Blocking work is always done when submit() returns. Parallel work wakes
// the queue's thread, since its issuer has more to do.
enum class Work { Small, Large, Blocking, Parallel };

class Queue : public std::enable_shared_from_this<Queue> {
 public:
  // An inner queue gets its work from the tasks of another.
  enum class Role { Outer, Inner };

  explicit Queue(Role role = Role::Outer);
  ~Queue();

  // The result belongs to a future, which gives it back through drop().
  // `held` gives the memory that the task holds, and is asked only if the task has to wait.
  Task* submit(std::unique_ptr<Task> task, Work work, const std::function<std::vector<QueueUse*>()>& held = {});

  // Both throw the oldest error whose future was dropped; wait() then throws the task's own.
  void wait(Task& task);
  void sync();

  // Waits for the work so far, or for one task, and throws nothing of its errors.
  void finish();
  void finish(const Task& task);

  // Whether the task is done within the limit. This thread runs no task, unless this is the only one and `is_brief`.
  bool wait_for(const Task& task, std::chrono::duration<double> limit, bool is_brief);

  // As finish(), for every context. False, at once, if a task calls it.
  static bool finish_all();

  // For the next wait to throw.
  void keep(std::string error);

  // Adds an owner, who answers for the task's error.
  void pass_on(Task& task);

  // Has the queue's thread see to it that the task gets done.
  void ask_for(const Task& task);

  bool call_when_done(Task& task, Waiter waiter);
  void drop(Task& task) noexcept;

  // Finishes the work and ends the thread. Later tasks run as they are issued.
  void close() noexcept;

 private:
  using Lock = std::unique_lock<std::mutex>;
  friend class QueueRegistry;

  template <class Condition>
  void work_until(Lock& lock, std::uint64_t goal, Condition satisfied);
  void finish_up_to(Lock& lock, std::uint64_t number);
  void refuse_own_task() const;
  bool has_work() const { return !pending_.empty() || asked_ > finished_; }
  void advance(Lock& lock, std::uint64_t goal);
  template <class Action>
  void as_runner(Lock& lock, Action action);
  void start_next(Lock& lock);
  void complete_underway(Lock& lock);
  void retire(Task& task);
  void drain(Lock& lock);
  void hand_over(Lock& lock, bool at_once);
  void serve();
  void keep_error(std::string error);
  void throw_kept_error();
  void report_kept_errors();

  Role role_;
  std::mutex mutex_;
  std::condition_variable task_finished_;
  std::condition_variable work_arrived_;
  std::deque<Task*> pending_;
  std::vector<Task*> underway_;
  std::deque<std::pair<const Task*, Waiter>> resumable_;
  std::deque<std::string> kept_errors_;
  std::atomic<bool> has_kept_errors_{false};
  std::uint64_t issued_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t asked_ = 0;  // the last task that has to get done though no thread waits for it
  int helpers_ = 0;  // threads that wait. They run the tasks, or each would wake them to take a core from the next.
  bool running_ = false;
  std::thread::id runner_;  // of the task that is running
  bool closed_ = false;
  bool forking_ = false;  // no task may start

  std::thread thread_;
  bool thread_is_polling_ = false;
  bool issuer_waits_ = true;  // whether the last large task was run by a thread that waited for it
};

}  // namespace vcc::detail
