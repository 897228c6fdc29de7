#include "support/fork_safe_mutex.hpp"

#include <pthread.h>

#include <algorithm>
#include <set>
#include <thread>

namespace vcc {
namespace {

std::mutex registry_mutex;
thread_local int tool_scopes = 0;

std::set<std::mutex*>& registered() {
  static auto& all = *new std::set<std::mutex*>;
  return all;
}

// Threads take these in any order, so the only safe way to get them all is to let go of all whenever one is busy.
void lock_all() {
  if (tool_scopes != 0) return;
  for (;; std::this_thread::yield()) {
    registry_mutex.lock();
    const auto busy = std::ranges::find_if_not(registered(), &std::mutex::try_lock);
    if (busy == registered().end()) return;
    std::for_each(registered().begin(), busy, [](std::mutex* mutex) { mutex->unlock(); });
    registry_mutex.unlock();
  }
}

void unlock_all() {
  if (tool_scopes != 0) return;
  for (std::mutex* mutex : registered()) mutex->unlock();
  registry_mutex.unlock();
}

// The first handler to be registered prepares last: after the queues have finished tasks that need these mutexes.
[[gnu::constructor(101)]] void register_handlers() { pthread_atfork(lock_all, unlock_all, unlock_all); }

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  const std::lock_guard lock(registry_mutex);
  registered().insert(this);
}

ForkSafeMutex::~ForkSafeMutex() {
  const std::lock_guard lock(registry_mutex);
  registered().erase(this);
}

MayRunTools::MayRunTools() { ++tool_scopes; }
MayRunTools::~MayRunTools() { --tool_scopes; }
bool MayRunTools::on_this_thread() { return tool_scopes != 0; }

}  // namespace vcc
