#include "compiler/schedule/search.hpp"

#include "compiler/schedule/plan.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Of those that planning found, beside its choice.
constexpr std::size_t most_rivals = 2;

class Neighbourhood {
 public:
  explicit Neighbourhood(const Schedule& centre) : centre_(centre) {}

  std::vector<Schedule> all;

  void add(function_ref<void(Schedule&)> change) {
    Schedule changed = centre_;
    change(changed);
    if (changed != centre_ && !is_contained(all, changed)) all.push_back(std::move(changed));
  }

  void scale(unsigned Schedule::* setting, unsigned factor = 2) {
    if (centre_.*setting >= factor) add([&](Schedule& schedule) { schedule.*setting /= factor; });
    add([&](Schedule& schedule) { schedule.*setting *= factor; });
  }

  void vary_sum() {
    add([&](Schedule& schedule) { schedule = centre_.otherwise.front(); });
    add([](Schedule& schedule) { schedule.least_rows = schedule.least_columns = 0; });
    scale(&Schedule::task_rows);
    scale(&Schedule::chunk, 4);
    if (centre_.form == Form::Sweep) return scale(&Schedule::rows);
    scale(&Schedule::steps);
    add([](Schedule& schedule) { schedule.interleave += schedule.interleave < 3 ? 1 : -1; });
  }

  void vary_lanes(const Machine& machine) {
    const auto with_interleave = [&](unsigned interleave, unsigned rows) {
      add([&](Schedule& schedule) {
        schedule.interleave = interleave;
        schedule.rows = rows;
        schedule.pack_interleave = schedule.pack_interleave > 1 ? interleave : 1;
        for (const auto& [axis, size] : {std::pair{schedule.axis, schedule.width()}, {schedule.row_axis, rows}})
          if (size > 1)
            schedule.granule[axis] =
                static_cast<std::int64_t>(alignTo(static_cast<std::uint64_t>(schedule.granule[axis]), size));
      });
    };
    const unsigned vectors = centre_.interleave * centre_.rows;
    for (const unsigned interleave : {2 * centre_.interleave, centre_.interleave / 2, centre_.interleave + 1})
      if (interleave != 0)
        with_interleave(interleave, centre_.form == Form::Tile ? vectors / interleave : centre_.rows);
    if (centre_.form == Form::Stencil)
      for (const unsigned rows : {2 * centre_.rows, centre_.rows / 2}) with_interleave(centre_.interleave, rows);

    constexpr unsigned prefetch_distance = 2048;
    add([](Schedule& schedule) { schedule.stream = 0; });
    if (machine.has(Feature::StreamingStores)) add([](Schedule& schedule) { schedule.stream = 1; });
    add([](Schedule& schedule) { schedule.prefetch = schedule.prefetch == 0 ? prefetch_distance : 0; });
  }

 private:
  const Schedule& centre_;
};

}  // namespace

std::vector<Schedule> nearby_schedules(const Region& region, const Schedule& centre, const Planning& planning) {
  Neighbourhood nearby(centre);
  if (centre.fuse != 0) {
    nearby.scale(&Schedule::window);
    nearby.add([](Schedule& schedule) { schedule.fuse = schedule.window = 0; });
  }
  if (centre.takes_sum_apart()) nearby.vary_sum();
  if (centre.is_in_lanes()) nearby.vary_lanes(planning.machine);
  if (centre.jam > 1) nearby.scale(&Schedule::jam);

  for (const Sizing sizing : {Sizing::Usual, Sizing::Wide, Sizing::Narrow}) {
    const std::vector<Candidate> planned =
        candidates(region, {planning.machine, planning.optimizer, sizing, planning.caches});
    for (const Candidate& candidate : ArrayRef(planned).take_front(sizing == Sizing::Usual ? 1 + most_rivals : 1)) {
      nearby.add([&](Schedule& schedule) {
        schedule = candidate.schedule;
        schedule.fuse = centre.fuse;
        schedule.window = centre.window;
      });
    }
  }
  nearby.scale(&Schedule::task_work, 8);
  return std::move(nearby.all);
}

}  // namespace vcc::compiler
