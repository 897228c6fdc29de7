// Checking and timing contenders, in a run that outlives those that fail.
#pragma once

#include <string>
#include <vector>

#include "contenders.hpp"

namespace bench::gpu {

class Faults {
 public:
  // Whether `work` ran to its end. What it throws is printed at once, in case the process does not survive the next.
  bool attempt(const std::string& subject, const Run& work);

  std::size_t count() const { return count_; }

 private:
  std::size_t count_ = 0;
};

struct Timing {
  Kind kind;
  std::string name;
  double seconds;
};

// "matmul 250x1000x777"
std::string title_of(const Problem& problem);

// Runs each contender once, and returns those whose result is that of the first one that ran.
std::vector<Contender> keep_right(Problem& problem, const std::vector<Contender>& contenders, Faults& faults);

// The contenders take turns, so that a drift of the card's clock touches all alike. A time is the median of all turns.
std::vector<Timing> race(const Problem& problem, const std::vector<Contender>& contenders, Faults& faults);

}  // namespace bench::gpu
