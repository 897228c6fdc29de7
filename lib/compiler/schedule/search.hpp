// The schedules that `vcc warmup` tries around the best that it knows.
#pragma once

#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

// Each differs from `centre` in one choice, the likeliest gains first. Some may be illegal.
std::vector<Schedule> nearby_schedules(const Region& region, const Schedule& centre, const Planning& planning);

}  // namespace vcc::compiler
