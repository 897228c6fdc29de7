// Existing code: PolyBench's plain loops, and functions over structs.
#pragma once

#include "../contenders.hpp"

namespace bench {

struct Existing {
  Case row;  // for PolyBench, that of the `parallel_for` version, with any further arrays after its own

  // Prepares a launch on the host's memory.
  Run (*bind)(vcc::Context& context, const Problem& problem);
};

std::vector<Existing> polybench_cases();
std::vector<Existing> function_cases();

}  // namespace bench
