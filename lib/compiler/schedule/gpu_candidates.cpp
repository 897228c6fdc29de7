#include "compiler/schedule/gpu_candidates.hpp"

#include <llvm/IR/InstIterator.h>

#include <bit>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/kept_rows.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/region_copy.hpp"
#include "compiler/schedule/gpu_legality.hpp"
#include "compiler/schedule/sum_forms.hpp"
#include "compiler/transform/private_tables.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned last_axis = region_axes - 1;
constexpr unsigned column_cells = 4;
constexpr std::size_t most_streams = 12;
constexpr unsigned most_unrolled_groups = 4;
constexpr unsigned most_loads_under_way = 8;
constexpr TableLimits block_tables{.tables = 2, .cells = 2048};

// For all of a thread's cells together.
constexpr unsigned most_group_bytes = 64;  // of one stream
constexpr unsigned most_grouped_instructions = 1200;
constexpr unsigned most_unrolled_instructions = 400;
constexpr unsigned most_kept_instructions = 400;
constexpr unsigned most_tile_registers = 64;
constexpr unsigned most_step_instructions = 384;
constexpr unsigned most_ending_instructions = 4096;

// Those that move with the index and are in no stream, as a stencil's with clamped edges. They coalesce only while
// neighbouring threads have neighbouring indices. One that goes through a table does not in any case.
std::size_t count_loose_loads(Function& body, unsigned axis, ArrayRef<Stream> streams) {
  const auto moves = [&](const Value* value) { return depends_on(value, body.getArg(axis)); };
  return static_cast<std::size_t>(count_if(instructions(body), [&](Instruction& load) {
    return isa<LoadInst>(load) && moves(&load) &&
           none_of(streams, [&](const Stream& stream) { return is_contained(stream.accesses(), &load); }) &&
           none_of(inputs_of(load.getOperand(0)),
                   [&](const Value* input) { return isa<LoadInst>(input) && moves(input); });
  }));
}

// A thread takes a vector's worth of consecutive cells. Down a column it may also take a few without vectors, as in a
// stencil or a transpose, since those share their index arithmetic and some loads.
void group_cells(Function& body, unsigned axis, Schedule& schedule) {
  // Threads would wait for the longest of several loops in turn.
  if (!runs_straight_through(body)) return;
  const std::vector<Stream> streams = find_streams(body, axis);
  bool vectors = !streams.empty() && streams.size() <= most_streams;
  // The fewest that make whole vectors of one stream.
  unsigned cells = gpu_vector_bytes;
  for (const Stream& stream : streams) cells = std::min(cells, gpu_vector_bytes / stream.vector_bytes(1));
  for (const Stream& stream : streams)
    while (cells * stream.size() > most_group_bytes) cells /= 2;
  vectors = vectors && !are_staggered(streams, cells) && count_loose_loads(body, axis, streams) <= streams.size();
  if (!vectors) cells = axis == last_axis ? 1 : column_cells;
  while (cells > 1 && cells * body.getInstructionCount() > most_grouped_instructions) cells /= 2;
  if (cells == 1 &&
      !(vectors && any_of(streams, [](const Stream& stream) { return stream.vector_bytes(1) > stream.field_size(); })))
    return;
  schedule.axis = axis;
  schedule.cells = cells;
  schedule.vectors = vectors;
}

// A thread that loops then has several loads under way, which is what keeps memory busy.
void unroll_walk(Function& body, Schedule& schedule) {
  if (!runs_straight_through(body)) return;
  const auto loads = static_cast<unsigned>(count_if(find_streams(body, last_axis), std::mem_fn(&Stream::loads)));
  const unsigned groups = std::min(most_unrolled_groups, std::bit_floor(most_loads_under_way / std::max(loads, 1U)));
  if (groups > 1 && groups * schedule.cells * body.getInstructionCount() <= most_unrolled_instructions)
    schedule.unroll = groups;
}

// The last of these suits any launch.
std::vector<Candidate> plan_threads(const GpuBody& body, const Planning& planning) {
  const Region& region = body.region;
  Candidate looping{{Form::GpuThreads}};
  Schedule& schedule = looping.schedule;
  schedule.merge_in_block = can_merge_on_device(region);
  if (region.is_reduction() && !schedule.merge_in_block) looping.remarks = {"merged on the host"};
  if (planning.sizing == Sizing::Smallest) return {looping};

  Function& own = *copy_of(*body.flat);
  if (!region.is_reduction()) schedule.tables = privatise_atomics(region, own, block_tables).size();
  if (schedule.tables != 0) schedule.table_cells = block_tables.cells;
  if (region.is_reduction() || schedule.tables != 0) {
    group_cells(own, last_axis, schedule);
    unroll_walk(own, schedule);
    return {looping};
  }
  Candidate spread = looping;
  spread.schedule.spread = true;
  group_cells(own, last_axis, spread.schedule);
  if (spread.schedule.cells == 1 && !spread.schedule.vectors && region.traits().rank > 1)
    group_cells(own, last_axis - 1, spread.schedule);
  if (is_legal([&] { check_transpose_possible(body); })) return {{{Form::GpuTranspose}}, spread, looping};
  return {spread, looping};
}

std::optional<Candidate> plan_teams(const GpuBody& body, const Planning& planning) try {
  check_teams_possible(body);
  Candidate teams{{Form::GpuTeams}};
  const std::vector<Region> regions = Region::in(body.region.body());
  std::vector<Schedule>& inner = teams.schedule.inner;
  inner.assign(regions.size(), {Form::InTeam});
  if (planning.sizing == Sizing::Smallest) return teams;

  unsigned size = 0;
  for (const auto& [region, schedule] : zip(regions, inner)) {
    group_cells(region.body(), last_axis, schedule);
    size += schedule.cells * region.body().getInstructionCount();
  }
  teams.schedule.keep_rows = size <= most_kept_instructions &&
                             !find_kept_rows(*copy_of(body.region.body()), vector_cells(teams.schedule)).empty();
  if (!teams.schedule.keep_rows)
    for (const auto& [region, schedule] : zip(regions, inner)) unroll_walk(region.body(), schedule);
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
      loop.carried.front().phi->getType()->isFloatTy() &&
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
  if (all.empty() && planning.sizing != Sizing::Smallest && has_loops(region.body()) &&
      is_legal([&] { check_product(region, Product(region, planning.optimizer), planning); }))
    all.push_back({{Form::GpuProduct}});
  const std::ptrdiff_t first_on_threads = std::ssize(all);
  append_range(all, plan_threads(body, planning));
  const std::optional<Candidate> teams = plan_teams(body, planning);
  const bool teams_come_last = teams && !teams_beat_threads(body);
  if (teams) all.insert(teams_come_last ? all.end() : all.begin() + first_on_threads, *teams);

  for (std::size_t position = all.size() - 1; position-- != 0;)
    all[position].schedule.otherwise = {all[position + 1].schedule};
  // By themselves, teams do not suit every launch.
  if (teams_come_last) all.pop_back();
  Schedule& first = all.front().schedule;
  first.split = planning.sizing != Sizing::Smallest && is_contained({Form::GpuThreads, Form::GpuTeams}, first.form) &&
                is_legal([&] { check_split_possible(body); });
  return all;
}

Schedule schedule_in_form(const Region& region, Form form, const Planning& planning) {
  const RegionCopy copy(region);
  const GpuBody body = gpu_body(copy.region, planning.optimizer);
  if (const std::optional<Candidate> teams = form == Form::GpuTeams ? plan_teams(body, planning) : std::nullopt)
    return teams->schedule;
  Schedule schedule{Form::GpuThreads};
  if (form != Form::GpuTile) return schedule;
  std::vector<Candidate> tiles = plan_tiles(body, planning);
  for (Candidate& tile : reverse(tiles)) {
    tile.schedule.otherwise = {schedule};
    schedule = tile.schedule;
  }
  return schedule;
}

}  // namespace vcc::compiler
