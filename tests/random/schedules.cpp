#include "schedules.hpp"

#include "compiler/ir/illegal.hpp"

namespace random_kernels {

using namespace vcc::compiler;

namespace {

constexpr int steps = 14;

// A schedule of many large vectors takes long to compile, and shows nothing that a smaller one does not.
bool is_modest(const Schedule& schedule) {
  return schedule.width() * schedule.rows <= 256 && schedule.interleave * schedule.rows <= 16 &&
         llvm::all_of(schedule.inner, is_modest) && llvm::all_of(schedule.jammed, is_modest);
}

}  // namespace

Schedule RandomSchedules::next(const Region& region, const Planning& planning) {
  candidates_ = candidates(region, planning);
  const bool keeps_sum = candidates_.front().schedule.takes_sum_apart() && below(4) != 0;
  Schedule current = candidates_[keeps_sum ? 0 : below(candidates_.size())].schedule;
  if (keeps_sum) current.least_rows = current.least_columns = current.least_steps = 0;
  if (parse_schedule(to_text(current)) != current) throw std::logic_error("it parses otherwise: " + to_text(current));
  check_schedule(region, current, planning);

  for (int step = 0; step < steps; ++step) {
    Schedule changed = current;
    if (planning.machine.is_gpu()) {
      change_on_gpu(some_part(changed));
    } else {
      step % 5 == 4 ? change_tasks(changed) : change(some_part(changed));
    }
    try {
      if (changed == current || !is_modest(changed)) continue;
      check_schedule(region, changed, planning);
      current = changed;
    } catch (const Illegal&) {
      continue;
    }
  }
  if (current.form != Form::Product && !planning.machine.is_gpu()) {
    current.fuse = among({0, 1, 8, 8, 8});
    current.window = among({64, 512, 4096, 1 << 16});
  }
  return current;
}

Schedule& RandomSchedules::some_part(Schedule& whole) {
  std::vector<Schedule*> parts{&whole};
  for (std::size_t i = 0; i < parts.size(); ++i)
    for (std::vector<Schedule>* children : {&parts[i]->inner, &parts[i]->jammed, &parts[i]->otherwise})
      for (Schedule& child : *children) parts.push_back(&child);
  return *parts[below(parts.size())];
}

Schedule RandomSchedules::in_lanes() {
  return {.form = Form::Lanes, .axis = among({0, 1, 2, 2, 2}), .lanes = among({2, 4, 8, 16, 32, 32, 64})};
}

void RandomSchedules::change(Schedule& schedule) {
  if (schedule.takes_sum_apart()) return change_sum(schedule);
  if (below(3) == 0) return change_form(schedule);
  schedule.is_in_lanes() ? change_lanes(schedule) : change_serial(schedule);
}

void RandomSchedules::change_tasks(Schedule& schedule) {
  schedule.threads = below(8) != 0;
  schedule.tasks = among({1, 2, 7, 64});
  schedule.task_work = among({1, 1, 300, 150'000});
  if (schedule.takes_sum_apart()) return;
  for (std::int64_t& size : schedule.granule) size = among({1, 1, 3, 16});
  schedule.tables = among({0, 1, 4});
  schedule.table_cells = schedule.tables == 0 ? 0 : among({1, 5, 4096});
}

void RandomSchedules::change_sum(Schedule& schedule) {
  switch (below(schedule.form == Form::Product ? 8 : 4)) {
    case 0: schedule.lanes = among({2, 4, 8, 16}); break;
    case 1: schedule.rows = among({2, 3, 4, 8}); break;
    case 2: schedule.task_rows = among({1, 5, 16}); break;
    case 3: schedule.chunk = among({0, 100, 5000}); break;
    case 4: schedule.interleave = among({1, 2, 3}); break;
    case 5: schedule.steps = among({1, 7, 32}); break;
    case 6: schedule.pack = among({20'000, 200'000}); break;
    default: schedule.dot = among({1, 2, 4});
  }
}

void RandomSchedules::change_serial(Schedule& schedule) {
  schedule.jam = schedule.inner.size() == 1 ? among({1, 2, 3, 4}) : 1;
  schedule.unroll = schedule.jam == 1 ? among({1, 2, 3}) : 1;
  schedule.jammed.assign(schedule.jam > 1 ? 1 : 0, below(2) == 0 ? in_lanes() : Schedule());
  if (below(3) == 0) schedule.block[below(3)] = among({0, 1, 5, 32});
}

void RandomSchedules::change_form(Schedule& schedule) {
  Schedule fresh =
      schedule.is_in_lanes() && below(2) == 0
          ? Schedule{.form = Form::Lanes, .strip = schedule.strip, .axis = schedule.axis, .lanes = schedule.lanes}
          : in_lanes();
  fresh.form = std::array{Form::Lanes, Form::Tile, Form::Tile, Form::Stencil, Form::Transpose}[below(5)];
  if (fresh.form != Form::Lanes) {
    fresh.row_axis = fresh.axis == 2 ? among({0, 1, 1, 1}) : 2;
    fresh.rows = fresh.form == Form::Transpose ? among({2, 4, 8}) : among({2, 3, 4});
  }
  if (fresh.form == Form::Stencil) fresh.unrolled = among({0, 0, 200});
  if (fresh.form == Form::Tile) fresh.pack = among({0, 0, 512, 1 << 20});
  fresh.threads = schedule.threads;
  fresh.tasks = schedule.tasks;
  fresh.task_work = schedule.task_work;
  schedule = fresh;
}

void RandomSchedules::change_lanes(Schedule& schedule) {
  const Schedule& other = candidates_[below(candidates_.size())].schedule;
  switch (below(14)) {
    case 0: schedule.lanes = in_lanes().lanes; break;
    case 1:
      schedule.interleave = among({1, 2, 3, 4});
      schedule.pack_interleave = schedule.pack != 0 ? among({1, schedule.interleave}) : 1;
      break;
    case 2: schedule.masked_edges = !schedule.masked_edges; break;
    case 3:
      schedule.skip = among({0, 3, 24, 10'000});
      schedule.speculate = among({0, 6, 100});
      break;
    case 4: schedule.align = among({0, schedule.lanes, 4 * schedule.width()}); break;
    case 5:
      schedule.stream = among({0, 1, 1});
      schedule.prefetch = among({0, 64, 2048});
      break;
    case 6: schedule.keep = among({0, 32, 256}); break;
    case 7: schedule.strip = other.strip; break;
    case 8: schedule.whole_strips = !schedule.whole_strips; break;
    case 9: schedule.block[below(3)] = among({0, 1, 5, 32}); break;
    case 10:
      if (schedule.form == Form::Tile) schedule.pack = among({512, 1 << 20});
      if (schedule.form == Form::Transpose) schedule.narrow_block = among({0, 3, 64});
      break;
    case 11: schedule.converge = !schedule.converge; break;
    case 12:
      schedule = {.form = Form::Lanes,
                  .threads = schedule.threads,
                  .tasks = schedule.tasks,
                  .task_work = schedule.task_work,
                  .axis = schedule.axis,
                  .lanes = schedule.lanes,
                  .interleave = schedule.interleave,
                  .converge = schedule.converge,
                  .square = among({2, 2, 4}),
                  .row_axis = schedule.axis == 2 ? 1U : 2U};
      break;
    default: schedule.least_rows = among({2, 12}); schedule.otherwise = {in_lanes()};
  }
}

void RandomSchedules::change_on_gpu(Schedule& schedule) {
  if (schedule.form == Form::GpuTile) {
    schedule.cells = among({2, 4});
    schedule.depth = among({8, 16, 32});
    return;
  }
  if (schedule.form == Form::GpuTranspose || schedule.form == Form::GpuProduct) return;
  if (schedule.form == Form::GpuTeams) {
    (below(2) == 0 ? schedule.split : schedule.keep_rows) ^= true;
    return;
  }
  switch (below(schedule.form == Form::GpuThreads ? 8 : 3)) {
    case 0: schedule.cells = among({1, 2, 4}); break;
    case 1: schedule.vectors = !schedule.vectors; break;
    case 2: schedule.unroll = among({1, 2, 3}); break;
    case 6: schedule.split = !schedule.split; break;
    case 7: schedule.axis = among({1, 2}); break;
    case 3: schedule.block_threads = among({1, 8, 32, 64}); break;
    case 4: schedule.merge_in_block = !schedule.merge_in_block; break;
    default: schedule.tables = among({0, 1, 2}); schedule.table_cells = schedule.tables == 0 ? 0 : among({1, 5, 2048});
  }
}

}  // namespace random_kernels
