// The threads that share a region's tasks with the thread that launched it.
//
// pthreadpool was measured against this on two Zen 5 cores. It takes 0.39 us for a job of empty tasks (here 0.10), and
// 74 us when the workers sleep (here 28), since it waits for each to wake; and it spins for 32 ms after a job.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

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
  // One thread's tasks: begin in the low half, end in the high. The owner takes from the front, so that a repeated
  // launch finds its data in the same core's cache, and others steal from the back.
  struct alignas(128) Share {
    std::atomic<std::uint64_t> range;
  };

  ThreadPool();
  static ThreadPool& instance(unsigned first_core);

  void lead(unsigned threads, Work work, void* state, std::uint64_t begin, std::uint64_t end);
  void grow(unsigned threads);
  void serve(unsigned worker, std::uint32_t seen);
  void serve_as_spare(std::uint32_t seen);
  void call_spare();
  std::uint32_t await_job(std::uint32_t seen);
  bool enter();
  void take_tasks(unsigned thread, bool calls_spare);

  alignas(128) std::atomic<std::uint32_t> generation_{0};
  std::atomic<std::uint32_t> admission_{0};  // bit 0: workers may enter; the rest count those inside
  std::atomic<bool> cancelled_{false};
  Work work_ = nullptr;
  void* state_ = nullptr;
  unsigned threads_ = 0;

  alignas(128) std::atomic<bool> busy_{false};
  std::atomic<unsigned> sleepers_{0};
  unsigned workers_ = 0;
  std::vector<Share> shares_;

  // Threads beyond the cores are spares. They never spin, since that would keep a core from a thread that has work, and
  // each wakes the next only once it has run a task. So a short job wakes few.
  unsigned cores_;
  std::atomic<std::uint32_t> spare_calls_{0};
  std::atomic<unsigned> next_spare_share_{0};
};

}  // namespace vcc
