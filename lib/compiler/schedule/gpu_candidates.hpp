// Plans a region for a GPU. Which form is fastest there turns on the launch's sizes, so a schedule lists several as
// alternatives, best first, and the driver takes the first that suits.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

// The first has every alternative, and each later one leaves out one more. It may change the region.
std::vector<Candidate> gpu_candidates(const Region& region, const Planning& planning);

struct ScheduledRegion {
  Region region;
  Schedule schedule;
};

// For a region that an emitter has added: in this form, or failing that on threads, with as few kernels as will do.
Schedule schedule_in_form(const Region& region, Form form, const Planning& planning);

}  // namespace vcc::compiler
