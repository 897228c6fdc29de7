#include "support/thread_pool.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <vcc/error.hpp>
#include <vcc/runtime_kind.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <climits>
#include <system_error>
#include <utility>

#include "support/ieee_arithmetic.hpp"
#include "support/limits.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc {
namespace {

// Long enough to bridge the gap between a program's launches, short enough that an idle program sleeps.
constexpr std::chrono::microseconds spin_time{400};

constexpr unsigned most_threads = 1024;

constexpr std::uint32_t job_is_open = 1;
constexpr std::uint32_t one_inside = 2;

std::array<std::atomic<ThreadPool*>, most_threads> pools;

// Tells the core that it is waiting in a loop.
void spin_pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

void futex(std::atomic<std::uint32_t>& word, int operation, std::uint32_t value) {
  syscall(SYS_futex, &word, operation, value, nullptr, nullptr, 0);
}

bool claim(std::atomic<std::uint64_t>& range, bool from_front, std::int64_t& task) {
  std::uint64_t seen = range.load(std::memory_order_relaxed);
  for (;;) {
    const std::uint64_t begin = seen & UINT32_MAX;
    const std::uint64_t end = seen >> 32;
    if (begin >= end) return false;
    task = static_cast<std::int64_t>(from_front ? begin : end - 1);
    const std::uint64_t rest = from_front ? seen + 1 : seen - (std::uint64_t{1} << 32);
    if (range.compare_exchange_weak(seen, rest, std::memory_order_relaxed)) return true;
  }
}

}  // namespace

unsigned thread_count() {
  const auto text = environment("VCC_THREADS");
  if (!text) return std::min(usable_cores(), most_threads);
  unsigned count = 0;
  const auto [end, code] = std::from_chars(text->data(), text->data() + text->size(), count);
  if (code != std::errc() || *end != '\0' || count < 1 || count > most_threads)
    throw Error(cat("VCC_THREADS is '", *text, "', which is not a whole number from 1 to ", most_threads));
  return count;
}

ThreadPool::ThreadPool() : cores_(allowed_cores()) {}

// Never destroyed, since a static destructor may still launch. The child of a fork has no workers, so it starts anew.
ThreadPool& ThreadPool::instance(unsigned first_core) {
  std::atomic<ThreadPool*>& the_pool = pools[first_core % pools.size()];
  ThreadPool* pool = the_pool.load(std::memory_order_acquire);
  if (pool != nullptr) return *pool;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    for (auto& each : pools) each = nullptr;
  });
  auto* fresh = new ThreadPool;
  if (the_pool.compare_exchange_strong(pool, fresh)) return *fresh;
  delete fresh;
  return *pool;
}

void ThreadPool::run(unsigned threads, Work work, void* state, std::int64_t count, unsigned first_core) {
  if (runtime_kind() == RuntimeKind::NoStd) threads = 1;
  // While another context has the pool, this thread gets on with its own tasks.
  for (std::int64_t task = 0; task < count; ++task) {
    if (threads > 1 && count - task > 1 && !instance(first_core).busy_.exchange(true, std::memory_order_acquire)) {
      ThreadPool& pool = instance(first_core);
      pool.lead(threads, work, state, static_cast<std::uint64_t>(task), static_cast<std::uint64_t>(count));
      pool.busy_.store(false, std::memory_order_release);
      return;
    }
    if (!work(state, task)) return;
  }
}

void ThreadPool::grow(unsigned threads) {
  if (shares_.size() >= threads) return;
  shares_ = std::vector<Share>(threads);
  try {
    for (; workers_ + 1 < threads; ++workers_)
      start_thread("vcc-worker", [this, worker = workers_ + 1, jobs = generation_.load(), calls = spare_calls_.load()] {
        const IeeeArithmetic arithmetic;
        worker < cores_ ? serve(worker, jobs) : serve_as_spare(calls);
      }).detach();
  } catch (const std::system_error&) {
    // At the process's thread limit, the shares without an owner are stolen.
    return;
  }
}

void ThreadPool::lead(unsigned threads, Work work, void* state, std::uint64_t begin, std::uint64_t end) {
  grow(threads);
  work_ = work;
  state_ = state;
  threads_ = static_cast<unsigned>(std::min<std::uint64_t>(threads, end - begin));
  cancelled_.store(false, std::memory_order_relaxed);
  const auto boundary = [&](unsigned thread) { return begin + (end - begin) * thread / threads_; };
  for (unsigned thread = 0; thread < threads_; ++thread)
    shares_[thread].range.store(boundary(thread) | boundary(thread + 1) << 32, std::memory_order_relaxed);

  next_spare_share_.store(cores_, std::memory_order_relaxed);
  admission_.store(job_is_open, std::memory_order_release);
  ++generation_;
  if (sleepers_ != 0) futex(generation_, FUTEX_WAKE_PRIVATE, INT_MAX);
  call_spare();
  take_tasks(0, false);

  // Only workers that came in are waited for. One that is still waking finds the job closed.
  admission_.fetch_and(~job_is_open, std::memory_order_relaxed);
  for (unsigned spins = 0; admission_.load(std::memory_order_acquire) != 0; ++spins) {
    if (spins < 4096) {
      spin_pause();
    } else {
      std::this_thread::yield();
    }
  }
}

void ThreadPool::take_tasks(unsigned thread, bool calls_spare) {
  for (unsigned step = 0; step < threads_; ++step) {
    auto& range = shares_[(thread + step) % threads_].range;
    for (std::int64_t task = 0; !cancelled_.load(std::memory_order_relaxed) && claim(range, step == 0, task);) {
      if (!work_(state_, task)) cancelled_.store(true, std::memory_order_relaxed);
      if (std::exchange(calls_spare, false)) call_spare();
    }
  }
}

void ThreadPool::call_spare() {
  if (next_spare_share_.load(std::memory_order_relaxed) >= threads_) return;
  ++spare_calls_;
  futex(spare_calls_, FUTEX_WAKE_PRIVATE, 1);
}

std::uint32_t ThreadPool::await_job(std::uint32_t seen) {
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  for (unsigned spins = 1; generation_.load(std::memory_order_acquire) == seen; ++spins) {
    spin_pause();
    if (spins % 64 != 0 || std::chrono::steady_clock::now() < deadline) continue;
    ++sleepers_;
    while (generation_ == seen) futex(generation_, FUTEX_WAIT_PRIVATE, seen);
    --sleepers_;
  }
  return generation_.load(std::memory_order_acquire);
}

bool ThreadPool::enter() {
  std::uint32_t admission = admission_.load(std::memory_order_relaxed);
  while ((admission & job_is_open) != 0 &&
         !admission_.compare_exchange_weak(admission, admission + one_inside, std::memory_order_acquire)) {
  }
  return (admission & job_is_open) != 0;
}

void ThreadPool::serve(unsigned worker, std::uint32_t seen) {
  for (;;) {
    seen = await_job(seen);
    if (!enter()) continue;
    if (worker < threads_) take_tasks(worker, false);
    admission_.fetch_sub(one_inside, std::memory_order_release);
  }
}

void ThreadPool::serve_as_spare(std::uint32_t seen) {
  for (;; seen = spare_calls_.load()) {
    futex(spare_calls_, FUTEX_WAIT_PRIVATE, seen);
    if (!enter()) continue;
    if (const unsigned share = next_spare_share_++; share < threads_) take_tasks(share, true);
    admission_.fetch_sub(one_inside, std::memory_order_release);
  }
}

}  // namespace vcc
