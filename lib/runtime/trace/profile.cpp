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

const char* category_of(Activity activity) {
  return std::array{"launch", "fallback", "skipped", "tuning", "loading", "copy"}[static_cast<std::size_t>(activity)];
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
  trace_.emplace(path_);
}

void Profile::record(Activity activity, const std::string& name, Clock::time_point start, Clock::time_point end,
                     edf::Json details) {
  const std::lock_guard lock(mutex_);
  try {
    // The child of a fork has a trace of its own.
    if (process_ != getpid()) this->start();
  } catch (const Error& error) {
    warn(cat("VCC_PROFILE: ", error.what()));
  }
  if (!trace_) return;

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

  const double seconds = std::chrono::duration<double>(end - start).count();
  Total& total = totals_[{name, activity}];
  total = {total.count + 1, total.seconds + seconds, std::max(total.longest, seconds)};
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
  for (const auto& [key, total] : sorted)
    table.push_back({key.first, cat(total.count), fixed(1e3 * total.seconds, 3),
                     fixed(100 * total.seconds / all, 1) + '%',
                     fixed(1e6 * total.seconds / static_cast<double>(total.count), 1), fixed(1e6 * total.longest, 1),
                     category_of(key.second)});
  std::fputs(cat("vcc: the trace is in ", display_path(trace_->path()), '\n', in_columns(table, 5, "  ")).c_str(),
             stderr);
}

}  // namespace vcc::detail
