#include "runtime/queue/queue.hpp"

#include <pthread.h>
#include <vcc/error.hpp>
#include <vcc/runtime_kind.hpp>

#include <chrono>
#include <cstdlib>
#include <set>
#include <system_error>

#include "support/fork_safe_mutex.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// An issuer that gets this far ahead helps out, so that the queue's memory is bounded. One in an event loop must not.
constexpr std::size_t longest_backlog = 4096;
// So does one that has dropped this much memory which queued work still uses.
constexpr std::uint64_t most_dropped_bytes = std::uint64_t{64} << 20;

thread_local bool is_running_task = false;

// In a loop of launch(...).get() the issuer runs each task itself, and a wake-up would only take a core from the
// kernel. So while work keeps coming the thread looks on a timer, and is woken only once that guess has been wrong.
constexpr std::chrono::milliseconds poll_interval{1};

std::optional<std::string> error_in(const auto& step) try {
  step();
  return std::nullopt;
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace

// The live queues, for the two moments that concern them all: fork and exit.
class QueueRegistry {
 public:
  static QueueRegistry& instance() {
    static auto& registry = *new QueueRegistry;
    return registry;
  }

  void add(Queue* queue) {
    const std::lock_guard lock(mutex_);
    queues_.insert(queue);
  }

  void remove(Queue* queue) {
    const std::lock_guard lock(mutex_);
    queues_.erase(queue);
  }

  std::vector<std::shared_ptr<Queue>> outer_queues() {
    std::vector<std::shared_ptr<Queue>> alive;
    const std::lock_guard lock(mutex_);
    for (Queue* queue : queues_)
      if (auto shared = queue->role_ == Queue::Role::Outer ? queue->weak_from_this().lock() : nullptr)
        alive.push_back(std::move(shared));
    return alive;
  }

 private:
  QueueRegistry() {
    pthread_atfork([] { instance().freeze(); }, [] { instance().thaw(false); }, [] { instance().thaw(true); });
    std::atexit([] { instance().report_errors(); });
  }

  // The child must not inherit a task that is half done.
  void freeze() {
    if (MayRunTools::on_this_thread()) return;
    mutex_.lock();
    for (Queue* queue : queues_) {
      Queue::Lock lock(queue->mutex_);
      queue->forking_ = true;
      queue->task_finished_.wait(lock, [&] { return !queue->running_; });
      lock.release();
    }
  }

  // The child has none of the parent's threads, so what refers to them is made anew, without being destroyed.
  void thaw(bool in_child) {
    if (MayRunTools::on_this_thread()) return;
    for (Queue* queue : queues_) {
      if (in_child) {
        std::construct_at(&queue->thread_);
        std::construct_at(&queue->task_finished_);
        std::construct_at(&queue->work_arrived_);
        queue->thread_is_polling_ = false;
        queue->helpers_ = 0;
      }
      queue->forking_ = false;
      queue->task_finished_.notify_all();
      queue->work_arrived_.notify_one();
      queue->mutex_.unlock();
    }
    mutex_.unlock();
  }

  void report_errors() {
    const std::lock_guard lock(mutex_);
    for (Queue* queue : queues_) {
      const std::lock_guard queue_lock(queue->mutex_);
      queue->report_kept_errors();
    }
  }

  std::mutex mutex_;
  // A task may be waiting for an inner queue, so those are frozen last.
  struct OuterFirst {
    bool operator()(Queue* a, Queue* b) const { return std::pair(a->role_, a) < std::pair(b->role_, b); }
  };
  std::set<Queue*, OuterFirst> queues_;
};

Queue::Queue(Role role) : role_(role) { QueueRegistry::instance().add(this); }

Queue::~Queue() {
  QueueRegistry::instance().remove(this);
  report_kept_errors();
}

Task* Queue::submit(std::unique_ptr<Task> task, Work work, const std::function<std::vector<QueueUse*>()>& held) {
  task->queue_ = shared_from_this();
  Lock lock(mutex_);
  refuse_own_task();
  const bool idle = !running_ && pending_.empty() && underway_.empty();
  pending_.push_back(task.get());
  Task* queued = task.release();
  queued->number_ = ++issued_;
  const RuntimeKind kind = runtime_kind();
  if (closed_ || kind == RuntimeKind::NoStd || work == Work::Blocking) {
    finish_up_to(lock, queued->number_);
    return queued;
  }
  if (idle && work == Work::Small) {
    work_until(lock, 0, [&] { return queued->done() || queued->is_underway(); });
    return queued;
  }
  if (held) queued->held_ = held();
  for (QueueUse* memory : queued->held_) memory->enter();
  const auto is_within = [&](std::size_t tasks, std::uint64_t bytes) {
    return pending_.size() <= tasks && (pending_.size() <= 1 || QueueUse::dropped_bytes() <= bytes);
  };
  if (kind == RuntimeKind::Sync && !is_within(longest_backlog, most_dropped_bytes)) {
    work_until(lock, 0, [&] { return is_within(longest_backlog / 2, most_dropped_bytes / 2); });
  } else {
    hand_over(lock, work == Work::Parallel || !issuer_waits_ || !idle);
  }
  return queued;
}

// The compiler refuses such a kernel, so its original body runs instead, and that would wait for itself for ever.
void Queue::refuse_own_task() const {
  if (running_ && runner_ == std::this_thread::get_id()) throw Error("a kernel cannot launch, copy or wait");
}

template <class Condition>
void Queue::work_until(Lock& lock, std::uint64_t goal, Condition satisfied) {
  ++helpers_;
  while (!satisfied()) {
    if (running_ || forking_) {
      task_finished_.wait(lock);
    } else {
      advance(lock, goal);
    }
  }
  --helpers_;
  if (has_work() || !resumable_.empty()) hand_over(lock, true);
}

void Queue::finish_up_to(Lock& lock, std::uint64_t number) {
  work_until(lock, number, [&] { return finished_ >= number; });
}

// One step towards the task of this number being done, or if it is, through the pending ones.
void Queue::advance(Lock& lock, std::uint64_t goal) {
  const bool must_complete =
      !underway_.empty() && (pending_.empty() || (goal > finished_ && goal <= underway_.back()->number_) ||
                             underway_.size() >= longest_backlog || !pending_.front()->can_overlap());
  must_complete ? complete_underway(lock) : start_next(lock);
  task_finished_.notify_all();
}

template <class Action>
void Queue::as_runner(Lock& lock, Action action) {
  running_ = true;
  runner_ = std::this_thread::get_id();
  lock.unlock();
  const bool was_running_task = std::exchange(is_running_task, true);
  action();
  is_running_task = was_running_task;
  lock.lock();
  running_ = false;
}

void Queue::start_next(Lock& lock) {
  Task* task = pending_.front();
  pending_.pop_front();
  for (QueueUse* memory : task->held_) memory->leave();
  as_runner(lock, [&] { task->error_ = error_in([&] { task->needs_completing_ = task->start(); }); });
  if (!task->needs_completing_ && underway_.empty()) return retire(*task);
  task->underway_.store(true, std::memory_order_relaxed);
  underway_.push_back(task);
}

void Queue::complete_underway(Lock& lock) {
  const std::vector<Task*> tasks = std::exchange(underway_, {});
  as_runner(lock, [&] {
    for (Task* task : tasks)
      if (task->needs_completing_) task->error_ = error_in([&] { task->complete(); });
  });
  for (Task* task : tasks) retire(*task);
}

void Queue::retire(Task& task) {
  ++finished_;
  if (task.error_ && task.dropped_ && !task.error_seen_) keep_error(*task.error_);
  for (const Waiter waiter : task.waiters_) resumable_.emplace_back(&task, waiter);
  task.done_.store(true, std::memory_order_release);
  task.let_go();
}

void Queue::drain(Lock& lock) { finish_up_to(lock, issued_); }

// Sees to it that the queue's thread will take what is pending.
void Queue::hand_over(Lock& lock, bool at_once) {
  if (closed_) return;
  if (thread_.joinable()) {
    if (at_once || !thread_is_polling_) work_arrived_.notify_one();
    return;
  }
  // Each issuer is then waiting for its own task.
  if (runtime_kind() == RuntimeKind::NoStd) return;
  try {
    thread_ = start_thread("vcc-queue", [self = shared_from_this()] { self->serve(); });
  } catch (const std::system_error&) {
    while (!running_ && !forking_ && has_work()) advance(lock, asked_);
  }
}

void Queue::serve() {
  Lock lock(mutex_);
  std::uint64_t issued_at_last_look = 0;
  for (;;) {
    if (!resumable_.empty()) {
      const Waiter waiter = resumable_.front().second;
      resumable_.pop_front();
      lock.unlock();
      waiter.call(waiter.state);
      lock.lock();
    } else if (closed_ && !thread_.joinable()) {
      // Not before close() has finished the work, whose last tasks may have coroutines to resume.
      return;
    } else if (!running_ && !forking_ && helpers_ == 0 && has_work()) {
      issuer_waits_ = false;
      advance(lock, asked_);
    } else {
      thread_is_polling_ = std::exchange(issued_at_last_look, issued_) != issued_;
      if (thread_is_polling_) {
        work_arrived_.wait_for(lock, poll_interval);
      } else {
        work_arrived_.wait(lock);
      }
    }
  }
}

void Queue::wait(Task& task) {
  if (task.done() && !task.error_ && !has_kept_errors_.load(std::memory_order_relaxed)) return;
  Lock lock(mutex_);
  refuse_own_task();
  if (!task.done() && !running_) issuer_waits_ = true;
  finish_up_to(lock, task.number_);
  throw_kept_error();
  task.error_seen_ = true;
  task.throw_if_failed();
}

void Queue::sync() {
  Lock lock(mutex_);
  refuse_own_task();
  if (!pending_.empty() && !running_) issuer_waits_ = true;
  drain(lock);
  throw_kept_error();
}

void Queue::finish() {
  Lock lock(mutex_);
  refuse_own_task();
  drain(lock);
}

void Queue::finish(const Task& task) {
  if (task.done()) return;
  Lock lock(mutex_);
  if (!running_) issuer_waits_ = true;
  finish_up_to(lock, task.number_);
}

bool Queue::wait_for(const Task& task, std::chrono::duration<double> limit, bool is_brief) {
  if (task.done()) return true;
  Lock lock(mutex_);
  const bool runs_here = is_brief && !running_ && issued_ == finished_ + 1;
  if (runs_here) {
    issuer_waits_ = true;
  } else {
    asked_ = std::max(asked_, task.number_);
    hand_over(lock, true);
  }
  if (runs_here || !thread_.joinable()) finish_up_to(lock, task.number_);
  return task_finished_.wait_for(lock, limit, [&] { return task.done(); });
}

bool Queue::finish_all() {
  if (is_running_task) return false;
  for (const std::shared_ptr<Queue>& queue : QueueRegistry::instance().outer_queues()) queue->finish();
  return true;
}

void Queue::keep(std::string error) {
  const Lock lock(mutex_);
  keep_error(std::move(error));
}

void Queue::pass_on(Task& task) {
  task.owners_.fetch_add(1, std::memory_order_relaxed);
  if (task.done() && !task.error_) return;
  const Lock lock(mutex_);
  task.error_seen_ = true;
}

void Queue::ask_for(const Task& task) {
  Lock lock(mutex_);
  if (asked_ >= task.number_) return;
  asked_ = task.number_;
  hand_over(lock, true);
}

bool Queue::call_when_done(Task& task, Waiter waiter) {
  if (task.done()) return false;
  Lock lock(mutex_);
  asked_ = std::max(asked_, task.number_);
  hand_over(lock, true);
  // With no thread to make the call, the wait happens here.
  if (closed_ || !thread_.joinable()) finish_up_to(lock, task.number_);
  if (task.done()) return false;
  task.waiters_.push_back(waiter);
  task.awaited_ = true;
  return true;
}

void Queue::drop(Task& task) noexcept {
  if (!task.done() || task.error_ || task.awaited_) {
    const Lock lock(mutex_);
    task.dropped_ = true;
    task.waiters_.clear();
    if (task.awaited_) std::erase_if(resumable_, [&](const auto& due) { return due.first == &task; });
    if (task.done() && task.error_ && !task.error_seen_) keep_error(*task.error_);
  }
  task.let_go();
}

void Queue::close() noexcept {
  Lock lock(mutex_);
  closed_ = true;
  drain(lock);
  report_kept_errors();
  std::thread thread = std::move(thread_);
  work_arrived_.notify_one();
  lock.unlock();
  if (!thread.joinable()) return;
  // A coroutine that the thread resumed may be the one that destroys the context.
  if (thread.get_id() == std::this_thread::get_id()) {
    thread.detach();
  } else {
    thread.join();
  }
}

void Queue::keep_error(std::string error) {
  kept_errors_.push_back(std::move(error));
  has_kept_errors_.store(true, std::memory_order_relaxed);
}

void Queue::throw_kept_error() {
  if (kept_errors_.empty()) return;
  const std::string error = kept_errors_.front();
  kept_errors_.pop_front();
  has_kept_errors_.store(!kept_errors_.empty(), std::memory_order_relaxed);
  throw Error(error);
}

// Nobody will wait again, and a destructor cannot throw.
void Queue::report_kept_errors() {
  for (const std::string& error : std::exchange(kept_errors_, {}))
    warn("work failed, and nothing waited for it: " + error);
  has_kept_errors_.store(false, std::memory_order_relaxed);
}

}  // namespace vcc::detail
