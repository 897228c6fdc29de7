#include "compiler/schedule/gpu_candidates.hpp"

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/streams.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/schedule/gpu_legality.hpp"
#include "compiler/transform/private_tables.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned last_axis = region_axes - 1;
constexpr unsigned column_cells = 4;
constexpr std::size_t most_streams = 12;
constexpr TableLimits block_tables{.tables = 2, .cells = 2048};

// For all of a thread's cells together.
constexpr unsigned most_grouped_instructions = 1200;
constexpr unsigned most_tile_registers = 64;
constexpr unsigned most_step_instructions = 384;
constexpr unsigned most_ending_instructions = 4096;

// A thread takes a vector's worth of consecutive cells. Down a column it may also take a few without vectors, as in a
// stencil or a transpose, since those share their index arithmetic and some loads.
void group_cells(Function& body, unsigned axis, Schedule& schedule) {
  // Threads would wait for the longest of several loops in turn.
  if (!runs_straight_through(body)) return;
  const std::vector<Stream> streams = find_streams(body, axis);
  bool vectors = !streams.empty() && streams.size() <= most_streams;
  unsigned cells = vectors ? gpu_vector_bytes / std::ranges::max(streams, {}, &Stream::size).size() : 0;
  vectors = vectors && !are_staggered(streams, cells);
  if (!vectors) cells = axis == last_axis ? 1 : column_cells;
  while (cells > 1 && cells * body.getInstructionCount() > most_grouped_instructions) cells /= 2;
  if (cells == 1) return;
  schedule.axis = axis;
  schedule.cells = cells;
  schedule.vectors = vectors;
}

// The last of these suits any launch.
std::vector<Candidate> plan_threads(const GpuBody& body, const Planning& planning) {
  const Region& region = body.region;
  Candidate looping{{.form = Form::GpuThreads, .block_threads = most_block_threads(body)}};
  Schedule& schedule = looping.schedule;
  schedule.merge_in_block = can_merge_in_block(region, schedule.block_threads);
  if (region.is_reduction() && !schedule.merge_in_block) looping.remarks = {"merged on the host"};
  if (planning.sizing == Sizing::Smallest) return {looping};

  Function& own = *copy_of(*body.flat);
  if (!region.is_reduction()) schedule.tables = privatise_atomics(region, own, block_tables).size();
  if (schedule.tables != 0) schedule.table_cells = block_tables.cells;
  if (region.is_reduction() || schedule.tables != 0) {
    group_cells(own, last_axis, schedule);
    return {looping};
  }
  Candidate spread = looping;
  spread.schedule.spread = true;
  group_cells(own, last_axis, spread.schedule);
  if (spread.schedule.cells == 1 && region.traits().rank > 1) group_cells(own, last_axis - 1, spread.schedule);
  return {spread, looping};
}

std::optional<Candidate> plan_teams(const GpuBody& body, const Planning& planning) try {
  check_teams_possible(body);
  Candidate teams{{Form::GpuTeams}};
  for (const Region& inner : Region::in(body.region.body())) {
    Schedule& schedule = teams.schedule.inner.emplace_back(Schedule{Form::InTeam});
    if (planning.sizing != Sizing::Smallest) group_cells(inner.body(), last_axis, schedule);
  }
  return teams;
} catch (const Illegal&) {
  return std::nullopt;
}

// A body that sums down a column has its neighbours in the next iterations, not in its own loop.
bool teams_beat_threads(const GpuBody& body) {
  const std::vector<Region> inner = Region::in(body.region.body());
  return any_of(inner, [](const Region& region) { return count_consecutive(region.body(), last_axis) != 0; }) ||
         count_consecutive(*body.flat, last_axis) == count_consecutive(body.region.body(), last_axis);
}

std::optional<Candidate> plan_tile(const TiledBody& body, unsigned cells) try {
  const TileLoop& loop = body.loop;
  Schedule tile{.form = Form::GpuTile, .cells = cells, .depth = cells > 4 ? 8U : 16U};
  check_tile_fits(body, tile);
  std::uint64_t registers = 0;
  for (const TileLoop::Carried& carried : loop.carried) registers += divideCeil(element_size(carried.phi), 4);
  const unsigned iterations = cells * cells;
  if (iterations * registers > most_tile_registers || iterations * loop.step_size > most_step_instructions ||
      iterations * body.ending->getInstructionCount() > most_ending_instructions)
    return std::nullopt;
  // Two blocks on a processor hide each other's barriers. That leaves a thread 128 registers, and an operand that runs
  // along the trips needs an address for each of its rows.
  if (loop.operands.size() == 2 && loop.step_size <= 2 && loop.carried.size() == 1 &&
      element_size(loop.carried.front().phi) == 4 &&
      !all_of(loop.operands, std::mem_fn(&TileLoop::Operand::runs_along_trips)))
    tile.resident_blocks = 2;
  return Candidate{.schedule = tile,
                   .remarks = {counted(loop.operands.size(), "operand") + " staged in shared memory"}};
} catch (const Illegal&) {
  return std::nullopt;
}

std::vector<Candidate> plan_tiles(const GpuBody& body, const Planning& planning) try {
  if (planning.sizing == Sizing::Smallest) return {};
  const TiledBody tiled = tiled_body(body, planning.optimizer);
  std::vector<Candidate> tiles;
  for (const unsigned cells : planning.machine.tile_cells)
    if (auto tile = cells != 0 ? plan_tile(tiled, cells) : std::nullopt) tiles.push_back(std::move(*tile));
  return tiles;
} catch (const Illegal&) {
  return {};
}

}  // namespace

std::vector<Candidate> gpu_candidates(const Region& region, const Planning& planning) {
  const GpuBody body = gpu_body(region, planning.optimizer);
  std::vector<Candidate> all = plan_tiles(body, planning);
  const std::ptrdiff_t first_on_threads = std::ssize(all);
  append_range(all, plan_threads(body, planning));
  const std::optional<Candidate> teams = plan_teams(body, planning);
  const bool teams_come_last = teams && !teams_beat_threads(body);
  if (teams) all.insert(teams_come_last ? all.end() : all.begin() + first_on_threads, *teams);

  for (std::size_t position = all.size() - 1; position-- != 0;)
    all[position].schedule.otherwise = {all[position + 1].schedule};
  // By themselves, teams do not suit every launch.
  if (teams_come_last) all.pop_back();
  return all;
}

}  // namespace vcc::compiler
