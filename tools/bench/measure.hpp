// Checking and timing contenders on a machine that may be noisy.
#pragma once

#include <string>
#include <vector>

#include "contenders.hpp"
#include "stopwatch.hpp"

namespace bench {

struct Timing {
  Column column = Column::Serial;
  std::string name;
  bool is_default = false;
  double seconds = absent;
};

struct Effort {
  int least_rounds = 0;
  double seconds = 0;  // more rounds begin until this much time has passed
  bool keep_slow = false;
  bool restore_inputs = false;  // before each call, for kernels that work in place and whose time depends on the data
};

// Runs each contender once, and compares its result with the first's. Returns a line for each that is wrong.
std::vector<std::string> check(Problem& problem, const std::vector<Contender>& contenders);

// The same, but throws vcc::Error with those lines.
void require_right(Problem& problem, const std::vector<Contender>& contenders);

// The contenders take turns, for several rounds. A turn begins when every other thread sleeps, warms up, and takes the
// median of several samples. A contender's time is that of its best turn, since noise only ever adds time.
std::vector<Timing> measure(Problem& problem, const std::vector<Contender>& contenders, const Effort& effort);

}  // namespace bench
