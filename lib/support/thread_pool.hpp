// The threads that share a region's tasks with the thread that launched it.
//
// A job invites only as many threads as it has tasks. Each invites a few more before it starts, so a hundred are at
// work after three or four steps.
//
// pthreadpool was measured against this on two Zen 5 cores. It takes 0.39 us for a job of empty tasks (here 0.10), and
// 74 us when the workers sleep (here 28), since it waits for each to wake; and it spins for 32 ms after a job.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>

namespace vcc {

// VCC_THREADS, or the cores that this process may use.
unsigned thread_count();

// One for each core at which a context's range starts. So contexts of the same cores do not oversubscribe them, and
// chips of different cores work at once.
class ThreadPool {
 public:
  // Returns false to cancel the tasks that have not begun.
  using Work = bool (*)(void* state, std::int64_t task);

  // Runs tasks 0 to count - 1 on at most `threads` threads, this one among them.
  static void run(unsigned threads, Work work, void* state, std::int64_t count, unsigned first_core = 0);

 private:
  // All that the threads write during a job, apart from a failure. Each has its own, so no word is contended.
  struct alignas(128) Seat {
    // The thread's tasks: begin in the low half, end in the high. The owner takes from the front, so that a repeated
    // launch finds its data in the same core's cache, and others steal from the back.
    std::atomic<std::uint64_t> range;
    std::atomic<std::uint32_t> state;  // a Presence
  };

  ThreadPool();
  static ThreadPool& instance(unsigned first_core);

  void lead(unsigned threads, Work work, void* state, std::uint64_t begin, std::uint64_t end);
  void grow(unsigned threads);
  void serve(unsigned thread, Seat& seat);
  void invite(unsigned thread);
  void take_tasks(unsigned thread);

  alignas(128) std::atomic<bool> cancelled_{false};
  Work work_ = nullptr;
  void* state_ = nullptr;
  unsigned threads_ = 0;
  std::deque<Seat> seats_;  // the first is the launching thread's

  // Threads beyond the cores are spares. They never spin, since that would keep a core from a thread that has work, and
  // each wakes the next only once it has run a task. So a short job wakes few.
  unsigned cores_;

  alignas(128) std::atomic<bool> busy_{false};
  unsigned workers_ = 0;
};

}  // namespace vcc
