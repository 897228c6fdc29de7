#include "compiler/cpu/emit.hpp"

#include "compiler/cpu/lane_box.hpp"
#include "compiler/cpu/tasks.hpp"
#include "compiler/cpu/tile_box.hpp"
#include "compiler/schedule/cpu_body.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Box emit_box(const Region& region, const Schedule& schedule, const Planning& planning);

void emit_inner_regions(Function& body, ArrayRef<Schedule> schedules, const Planning& planning) {
  for (const auto& [inner, schedule] : zip_equal(Region::in(body), schedules))
    run_in_place(inner, emit_box(inner, schedule, planning));
}

Box emit_serial(const Region& region, const Schedule& schedule, const Planning& planning) {
  Function* jammed = schedule.jam > 1 ? &jammed_body(region, schedule.jam, planning.optimizer) : nullptr;
  if (jammed != nullptr) emit_inner_regions(*jammed, schedule.jammed, planning);
  emit_inner_regions(region.body(), schedule.inner, planning);
  strip_mine_loops(region.body(), planning.optimizer);
  return serial_box(region, region.body(), jammed != nullptr ? schedule.jam : schedule.unroll, jammed);
}

Box emit_lanes(const Region& region, const Schedule& schedule, const Planning& planning) {
  const LaneBody body = lane_body(region, schedule, planning);
  Box box = lane_box(region, body, schedule);
  if (schedule.form == Form::Tile) box = tile_box(region, body, schedule, box);
  if (schedule.narrow_block != 0) {
    PerAxis<std::int64_t> sides{};
    sides[schedule.axis] = sides[schedule.row_axis] = schedule.narrow_block;
    box = unless_narrow(region, box, schedule.axis, schedule.width(),
                        in_blocks(region, serial_box(region, *body.scalar.whole), sides));
  }
  inline_calls(*box.function);
  forbid_loop_vectorizer(*box.function);
  return box;
}

// Lanes work on copies of the body, and a serial form changes it. So only the last alternative may be serial.
Box emit_box(const Region& region, const Schedule& schedule, const Planning& planning) {
  Box box = schedule.is_in_lanes() ? emit_lanes(region, schedule, planning) : emit_serial(region, schedule, planning);
  for (const Schedule& otherwise : schedule.otherwise)
    box = unless_narrow(region, box, schedule.row_axis, schedule.least_rows, emit_box(region, otherwise, planning));
  return in_blocks(region, box, schedule.block);
}

}  // namespace

Function* emit_cpu_region(const Region& region, const Schedule& schedule, const Planning& planning,
                          const Twine& task_name) {
  const std::vector<PrivateTable> tables = private_tables(region, schedule, planning.optimizer);
  const WorkBound work = likely_work(region.body());
  const Box box = with_private_tables(region, emit_box(region, schedule, planning), tables);
  if (schedule.threads) return run_on_threads(region, box, schedule, work, task_name);
  run_in_place(region, box);
  return nullptr;
}

}  // namespace vcc::compiler
