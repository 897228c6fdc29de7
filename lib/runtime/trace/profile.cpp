#include "runtime/trace/profile.hpp"

#include <pthread.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "support/table.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// A loop in a time step may run a million times. The table counts them all.
constexpr std::size_t most_slices_of_a_loop = 1000;

const char* category_of(Activity activity) {
  return std::array{
      "launch", "fallback", "skipped", "tuning", "loading", "copy", "loop"}[static_cast<std::size_t>(activity)];
}

// The clock is the machine's, so the traces of several processes line up.
double microseconds(Profile::Clock::duration time) { return std::chrono::duration<double, std::micro>(time).count(); }

std::string name_of_this_thread() {
  char name[16] = "";
  pthread_getname_np(pthread_self(), name, sizeof name);
  return name;
}

}  // namespace

Profile& Profile::of(const fs::path& file) {
  static auto& mutex = *new ForkSafeMutex;
  static auto& profiles = *new std::map<fs::path, Profile*>;
  [[maybe_unused]] static const int registered = std::atexit([] {
    const std::lock_guard lock(mutex);
    for (const auto& [path, profile] : profiles) profile->finish();
  });
  const std::lock_guard lock(mutex);
  if (!profiles.contains(file)) profiles.emplace(file, new Profile(file));
  return *profiles.at(file);
}

Profile::Profile(fs::path file) try : path_(std::move(file)) { start(); } catch (const Error& error) {
  throw Error(cat("VCC_PROFILE: ", error.what()));
}

void Profile::start() {
  process_ = getpid();
  threads_.clear();
  totals_.clear();
  loops_.clear();
  trace_.emplace(path_);
}

// False if there is no trace.
bool Profile::add_slice(Activity activity, const std::string& name, Clock::time_point start, Clock::time_point end,
                        edf::Json details) {
  try {
    // The child of a fork has a trace of its own.
    if (process_ != getpid()) this->start();
  } catch (const Error& error) {
    warn(cat("VCC_PROFILE: ", error.what()));
  }
  if (!trace_) return false;

  const pid_t thread = gettid();
  if (threads_.insert(thread).second)
    trace_->add(edf::dump({{"name", "thread_name"},
                           {"ph", "M"},
                           {"pid", process_},
                           {"tid", thread},
                           {"args", {{"name", name_of_this_thread()}}}}));
  trace_->add(edf::dump({{"name", name},
                         {"cat", category_of(activity)},
                         {"ph", "X"},
                         {"ts", microseconds(start.time_since_epoch())},
                         {"dur", microseconds(end - start)},
                         {"pid", process_},
                         {"tid", thread},
                         {"args", std::move(details)}}));
  if (finished_) trace_->flush();

  return true;
}

void Profile::Total::add(Clock::duration time) {
  const double own = std::chrono::duration<double>(time).count();
  *this = {count + 1, seconds + own, std::max(longest, own)};
}

void Profile::record(Activity activity, const std::string& name, Clock::time_point start, Clock::time_point end,
                     edf::Json details) {
  const std::lock_guard lock(mutex_);
  if (add_slice(activity, name, start, end, std::move(details))) totals_[{name, activity}].add(end - start);
}

void Profile::record_loop(const std::string& kernel, const char* location, Clock::time_point start,
                          Clock::time_point end) {
  const std::lock_guard lock(mutex_);
  if (loops_[kernel][location].count >= most_slices_of_a_loop ||
      add_slice(Activity::Loop, location, start, end, {{"kernel", kernel}}))
    loops_[kernel][location].add(end - start);
}

void Profile::flush() {
  const std::lock_guard lock(mutex_);
  if (trace_ && process_ == getpid()) trace_->flush();
}

void Profile::finish() {
  flush();
  const std::lock_guard lock(mutex_);
  finished_ = true;
  if (totals_.empty() || process_ != getpid()) return;

  std::vector<std::pair<std::pair<std::string, Activity>, Total>> sorted(totals_.begin(), totals_.end());
  std::ranges::sort(sorted, std::greater{}, [](const auto& row) { return row.second.seconds; });
  double all = 0;
  for (const auto& [key, total] : sorted) all += total.seconds;
  Table table{{"name", "count", "total ms", "share", "mean us", "longest us", "kind"}};
  const auto add_row = [&](const std::string& name, const Total& total, Activity activity) {
    table.push_back({name, cat(total.count), fixed(1e3 * total.seconds, 3), fixed(100 * total.seconds / all, 1) + '%',
                     fixed(1e6 * total.seconds / static_cast<double>(total.count), 1), fixed(1e6 * total.longest, 1),
                     category_of(activity)});
  };
  for (const auto& [key, total] : sorted) {
    add_row(key.first, total, key.second);
    if (key.second != Activity::Launch) continue;
    std::vector<std::pair<std::string, Total>> loops(loops_[key.first].begin(), loops_[key.first].end());
    std::ranges::sort(loops, std::greater{}, [](const auto& row) { return row.second.seconds; });
    for (const auto& [location, own] : loops) add_row("  " + location, own, Activity::Loop);
  }
  std::fputs(cat("vcc: the trace is in ", display_path(trace_->path()), '\n', in_columns(table, 5, "  ")).c_str(),
             stderr);
}

}  // namespace vcc::detail
