// VCC_PROFILE: a trace of what the runtime does, and at exit a table of where the time went.
#pragma once

#include <chrono>
#include <map>
#include <set>

#include "edf/json.hpp"
#include "runtime/trace/trace_file.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {

enum class Activity { Launch, Fallback, Skipped, Tuning, Loading, Copy, Loop };

class Profile {
 public:
  // One for each file, for the life of the process. Throws vcc::Error if the file cannot be written.
  static Profile& of(const fs::path& file);

  using Clock = std::chrono::steady_clock;
  void record(Activity activity, const std::string& name, Clock::time_point start, Clock::time_point end,
              edf::Json details);
  // A top-level loop, within a launch.
  void record_loop(const std::string& kernel, const char* location, Clock::time_point start, Clock::time_point end);
  void flush();

 private:
  struct Total {
    std::size_t count = 0;
    double seconds = 0;
    double longest = 0;

    void add(Clock::duration time);
  };

  explicit Profile(fs::path file);
  void start();
  bool add_slice(Activity activity, const std::string& name, Clock::time_point start, Clock::time_point end,
                 edf::Json details);
  void finish();

  fs::path path_;
  ForkSafeMutex mutex_;
  pid_t process_ = 0;
  std::optional<TraceFile> trace_;
  std::set<pid_t> threads_;
  std::map<std::pair<std::string, Activity>, Total> totals_;
  std::map<std::string, std::map<std::string, Total>> loops_;  // by kernel and location
  bool finished_ = false;
};

// Calls `work`. If there is a profile it records that, with the name and the details that `describe` then gives.
template <class Work, class Describe>
void profiled(Profile* profile, Activity activity, Work work, Describe describe) {
  if (profile == nullptr) return work();
  const auto start = Profile::Clock::now();
  const auto record = [&](const char* error) {
    const auto end = Profile::Clock::now();
    edf::Json details = edf::Json::object();
    const std::string name = describe(details);
    if (error != nullptr) details["error"] = error;
    profile->record(activity, name, start, end, std::move(details));
  };
  try {
    work();
  } catch (const std::exception& error) {
    record(error.what());
    throw;
  }
  record(nullptr);
}

}  // namespace vcc::detail
