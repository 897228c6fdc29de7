// Plans a region for threads and vector lanes. It may run serially, or in lanes along any of its axes. One with regions
// inside may leave the lanes to those, or take the lanes itself and run those as plain loops.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

// The one to use first, and then the others by cost. One of them is serial. It may change the region.
std::vector<Candidate> cpu_candidates(const Region& region, const Planning& planning);

}  // namespace vcc::compiler
