// Times in seconds, by the host's clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;

inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();

inline double since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

inline double seconds_of(const std::function<void()>& run) {
  const auto start = Clock::now();
  run();
  return since(start);
}

inline double median(std::vector<double> values) {
  if (values.empty()) return absent;
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace bench
