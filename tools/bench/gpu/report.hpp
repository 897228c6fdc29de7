// The tables that a run prints.
#pragma once

#include <ostream>
#include <vector>

#include "race.hpp"

namespace bench::gpu {

struct Result {
  const Case* row;
  std::vector<Timing> timings;
};

void print_summary(std::ostream& out, const std::vector<Result>& results);
void print_every_contender(std::ostream& out, const std::vector<Result>& results);

}  // namespace bench::gpu
