// Planning: the schedules that a top-level region could have. Nothing here changes the region's module.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

// The one to use comes first.
std::vector<Candidate> candidates(const Region& region, const Planning& planning);

// Throws Illegal unless the emitters can obey `schedule`, and will keep the region's meaning.
void check_schedule(const Region& region, const Schedule& schedule, const Planning& planning);

}  // namespace vcc::compiler
