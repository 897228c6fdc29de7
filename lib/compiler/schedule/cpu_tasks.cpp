#include "compiler/schedule/cpu_tasks.hpp"

#include <numeric>

#include "compiler/analysis/costs.hpp"
#include "compiler/schedule/cpu_legality.hpp"

namespace vcc::compiler {
namespace {

// Each task packs for itself, so it needs about this many rows to make that negligible.
constexpr unsigned rows_per_packing = 256;
constexpr std::int64_t largest_strip_granule = 1024;

constexpr std::uint64_t least_useful_work = 64;  // times what a task costs however small it is

// A task is fastest when it has whole steps, cache lines, strips and blocks.
Schedule::PerAxis granule_of(const Schedule& schedule) {
  Schedule::PerAxis granule{1, 1, std::max(schedule.unroll, schedule.jam)};
  if (schedule.rows > 1)
    granule[schedule.row_axis] = llvm::alignTo(schedule.pack != 0 ? rows_per_packing : 1, schedule.rows);
  if (schedule.square != 0) granule[schedule.row_axis] = schedule.square;
  if (schedule.is_in_lanes())
    granule[schedule.axis] = std::max<unsigned>(schedule.width(), schedule.form == Form::Tile ? 1 : edf::cache_line);
  for (const auto& [size, strip, block] : llvm::zip(granule, schedule.strip, schedule.block)) {
    if (strip != 0 && strip <= largest_strip_granule && std::lcm(strip, size) <= largest_strip_granule)
      size = std::lcm(strip, size);
    size = std::max(size, block);
  }
  return granule;
}

}  // namespace

void plan_tasks(const Region& region, llvm::ArrayRef<PrivateTable> tables, Schedule& schedule) {
  schedule.threads = true;
  schedule.granule = granule_of(schedule);
  schedule.tasks = region.is_reduction()
                       ? std::clamp<std::uint64_t>(most_partial_bytes / region.traits().total_size, 1, schedule.tasks)
                       : most_tasks;
  std::uint64_t fixed_work = 0;
  for (const PrivateTable& table : tables)
    fixed_work += static_cast<std::uint64_t>(cost::merged_table_cell) * table.cells;
  schedule.task_work = std::max<std::uint64_t>(schedule.task_work, least_useful_work * fixed_work);
}

}  // namespace vcc::compiler
