#include "compiler/schedule/fusion.hpp"

#include "compiler/analysis/stages.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Whether its loops can be called from another's task. These need memory that the task lends.
bool can_be_called(const Schedule& schedule) {
  return !schedule.takes_sum_apart() && schedule.pack == 0 && schedule.tables == 0 &&
         all_of(concat<const Schedule>(schedule.inner, schedule.jammed, schedule.otherwise), can_be_called);
}

unsigned count_producers(const Region& region, const Schedule& schedule, unsigned most, Optimizer& optimizer) {
  if (most == 0) return 0;
  if (schedule.form == Form::Sweep) {
    Sums sums = separate_sums(region, optimizer);
    return all_of(sums, [&](Sum& sum) { return row_partner(region, sum).has_value(); }) ? 1 : 0;
  }
  return can_be_called(schedule) ? static_cast<unsigned>(Pipeline::ending_in(region, most).stages.size() - 1) : 0;
}

}  // namespace

void ask_for_fusion(Schedule& schedule, const Planning& planning) {
  if (planning.sizing <= Sizing::Narrow || planning.machine.is_gpu() || schedule.form == Form::Product) return;
  schedule.fuse = most_fused;
  // The other operands pass through that cache too.
  schedule.window = planning.caches.second / (planning.sizing == Sizing::Wide ? 2 : 4);
}

void settle_fusion(ArrayRef<Region> regions, MutableArrayRef<Schedule> schedules, const Planning& planning) {
  std::size_t first_taken = regions.size();
  for (std::size_t last = regions.size(); last-- != 0;) {
    Schedule& schedule = schedules[last];
    unsigned most = 0;
    // Hexagon has no products of 128 bits, which bounding the rows takes.
    if (last < first_taken && planning.machine.has(Feature::LongLanes))
      while (most < std::min<std::size_t>(schedule.fuse, last) && can_be_called(schedules[last - most - 1])) ++most;
    schedule.fuse = count_producers(regions[last], schedule, most, planning.optimizer);
    if (schedule.fuse == 0) schedule.window = 0;
    first_taken = std::min(first_taken, last - schedule.fuse);
  }
}

}  // namespace vcc::compiler
