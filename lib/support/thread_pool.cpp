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

constexpr unsigned invited_by_each = 4;

enum Presence : std::uint32_t { Waiting, Asleep, Invited, Working };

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

// Until the thread is invited and has accepted.
void await_job(std::atomic<std::uint32_t>& state, bool may_spin) {
  auto deadline = std::chrono::steady_clock::now() + spin_time;
  for (unsigned spins = 1;; ++spins) {
    std::uint32_t seen = state.load(std::memory_order_relaxed);
    if (seen == Invited && state.compare_exchange_strong(seen, Working, std::memory_order_acquire)) return;
    if (may_spin && (spins % 64 != 0 || std::chrono::steady_clock::now() < deadline)) {
      spin_pause();
    } else if (seen == Asleep || state.compare_exchange_strong(seen, Asleep, std::memory_order_relaxed)) {
      futex(state, FUTEX_WAIT_PRIVATE, Asleep);
      // It may be too late for the job that woke it, and others are likely to follow.
      if (may_spin) deadline = std::chrono::steady_clock::now() + spin_time;
    }
  }
}

// Only a thread that has accepted is waited for. One that is still waking finds its invitation gone.
void dismiss(std::atomic<std::uint32_t>& state) {
  for (unsigned spins = 0;; ++spins) {
    std::uint32_t seen = state.load(std::memory_order_acquire);
    if (seen < Invited || (seen == Invited && state.compare_exchange_strong(seen, Waiting, std::memory_order_relaxed)))
      return;
    spins < 4096 ? spin_pause() : std::this_thread::yield();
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
  while (seats_.size() < threads) seats_.emplace_back();
  try {
    for (; workers_ + 1 < threads; ++workers_)
      start_thread("vcc-worker", [this, thread = workers_ + 1, seat = &seats_[workers_ + 1]] {
        serve(thread, *seat);
      }).detach();
  } catch (const std::system_error&) {
    // At the process's thread limit, the tasks without an owner are stolen.
    return;
  }
}

void ThreadPool::lead(unsigned threads, Work work, void* state, std::uint64_t begin, std::uint64_t end) {
  if (seats_.size() < threads) grow(threads);
  work_ = work;
  state_ = state;
  threads_ = static_cast<unsigned>(std::min<std::uint64_t>(threads, end - begin));
  cancelled_.store(false, std::memory_order_relaxed);
  const auto boundary = [&](unsigned thread) { return begin + (end - begin) * thread / threads_; };
  for (unsigned thread = 0; thread < threads_; ++thread)
    seats_[thread].range.store(boundary(thread) | boundary(thread + 1) << 32, std::memory_order_relaxed);

  invite(cores_);
  take_tasks(0);
  // A thread invites only later ones, so in this order none is missed.
  for (unsigned thread = 1; thread < threads_; ++thread) dismiss(seats_[thread].state);
}

void ThreadPool::invite(unsigned thread) {
  if (thread < threads_ && seats_[thread].state.exchange(Invited, std::memory_order_release) == Asleep)
    futex(seats_[thread].state, FUTEX_WAKE_PRIVATE, 1);
}

void ThreadPool::take_tasks(unsigned thread) {
  for (unsigned next = invited_by_each * thread + 1; next <= invited_by_each * (thread + 1) && next < cores_; ++next)
    invite(next);
  bool invites_spare = thread >= cores_;
  for (unsigned step = 0; step < threads_; ++step) {
    auto& range = seats_[(thread + step) % threads_].range;
    for (std::int64_t task = 0; !cancelled_.load(std::memory_order_relaxed) && claim(range, step == 0, task);) {
      if (!work_(state_, task)) cancelled_.store(true, std::memory_order_relaxed);
      if (std::exchange(invites_spare, false)) invite(thread + 1);
    }
  }
}

void ThreadPool::serve(unsigned thread, Seat& seat) {
  const IeeeArithmetic arithmetic;
  for (;;) {
    await_job(seat.state, thread < cores_);
    take_tasks(thread);
    seat.state.store(Waiting, std::memory_order_release);
  }
}

}  // namespace vcc
