// What planning works with, and what it yields.
#pragma once

#include <map>

#include "compiler/ir/optimizer.hpp"
#include "compiler/schedule/machine.hpp"
#include "compiler/schedule/schedule.hpp"

namespace vcc::compiler {

// Enough for 128 threads to finish together. A reduction has fewer, since their number decides its bits.
inline constexpr unsigned most_tasks = 1024;

// How a variant departs from the sizes that planning thinks best. The smallest is for code that rarely runs, and
// the scalar one has no lanes.
enum class Sizing { Scalar, Smallest, Narrow, Usual, Wide };

struct Planning {
  const Machine& machine;
  Optimizer& optimizer;
  Sizing sizing = Sizing::Usual;
  Caches caches = {};
};

struct Candidate {
  Schedule schedule;
  double cost = 0;  // of one iteration, in instructions
  bool gathers = false;

  // The rest is for `vcc inspect`.
  std::string reason = {};  // why a serial one is not in lanes
  std::vector<std::string> remarks = {};
  std::map<std::string, std::int64_t> plain_strips = {};  // the strips of its plain loops, by their locations
  std::vector<Candidate> inner = {};                      // as in its schedule
};

}  // namespace vcc::compiler
