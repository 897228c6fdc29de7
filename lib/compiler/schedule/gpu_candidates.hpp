// Plans a region for a GPU. Which form is fastest there turns on the launch's sizes, so a schedule lists several as
// alternatives, best first, and the driver takes the first that suits.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

// The first has every alternative, and each later one leaves out one more. It may change the region.
std::vector<Candidate> gpu_candidates(const Region& region, const Planning& planning);

}  // namespace vcc::compiler
