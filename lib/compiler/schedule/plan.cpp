#include "compiler/schedule/plan.hpp"

#include <vcc/error.hpp>

#include "compiler/ir/illegal.hpp"
#include "compiler/ir/region_copy.hpp"
#include "compiler/schedule/cpu_candidates.hpp"
#include "compiler/schedule/cpu_legality.hpp"
#include "compiler/schedule/gpu_candidates.hpp"
#include "compiler/schedule/gpu_legality.hpp"

namespace vcc::compiler {

std::vector<Candidate> candidates(const Region& region, const Planning& planning) {
  const RegionCopy copy(region);
  return planning.machine.is_gpu() ? gpu_candidates(copy.region, planning) : cpu_candidates(copy.region, planning);
}

void check_schedule(const Region& region, const Schedule& schedule, const Planning& planning) {
  // The parser knows which settings each form has, and their ranges.
  try {
    parse_schedule(to_text(schedule));
  } catch (const Error& error) {
    throw Illegal(error.what());
  }
  const RegionCopy copy(region);
  planning.machine.is_gpu() ? check_gpu_schedule(copy.region, schedule, planning)
                            : check_cpu_schedule(copy.region, schedule, planning);
}

}  // namespace vcc::compiler
