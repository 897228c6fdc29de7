#include "compiler/schedule/gpu_legality.hpp"

#include <set>

#include "compiler/analysis/streams.hpp"
#include "compiler/analysis/team_sharing.hpp"
#include "compiler/ir/illegal.hpp"
#include "edf/gpu_image.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// In bytes.
constexpr std::uint64_t largest_combined_value = 64;
constexpr std::uint64_t most_team_locals = 8 << 10;
constexpr std::uint64_t most_private_locals = 2 << 10;
// An OpenCL device that is a CPU keeps a whole block's locals on one stack.
constexpr std::uint64_t most_block_locals = 1 << 20;

void check_cells(Function& body, const Schedule& schedule) {
  refuse_unless(has_single_bit(schedule.cells), "'cells' must be a power of two");
  if (!schedule.vectors) return;
  refuse_unless(runs_straight_through(body), "'vectors' needs a body that has no loop and cannot fail");
  for (const Stream& stream : find_streams(body, schedule.axis))
    refuse_unless(schedule.cells * stream.size() <= gpu_vector_bytes, "a vector has at most ", gpu_vector_bytes,
                  " bytes");
}

void check_threads(const GpuBody& body, const Schedule& schedule) {
  const Region& region = body.region;
  refuse_unless(schedule.axis == 2 || (schedule.axis == 1 && region.first_axis() <= 1 && schedule.spread),
                "a thread's cells lie along axis 2, or under 'spread' along a second index");
  check_cells(*body.flat, schedule);
  refuse_unless(!schedule.spread || (!region.is_reduction() && schedule.tables == 0),
                "'spread' leaves too many blocks to merge");
  refuse_unless(schedule.tables == 0 || (!region.is_reduction() && schedule.table_cells != 0),
                "tables need cells, and a loop that is no reduction");
  refuse_unless(std::uint64_t{8} * schedule.tables * schedule.table_cells <= most_shared_bytes,
                "its tables may take over ", byte_size(most_shared_bytes));
  refuse_unless(has_single_bit(schedule.block_threads) && schedule.block_threads <= most_block_threads(body),
                "'block-threads' must be a power of two, and for its locals at most ", most_block_threads(body));
  refuse_unless(!schedule.merge_in_block || can_merge_in_block(region, schedule.block_threads),
                "a block of a warp or more can merge only a small value, in a way that cannot fail");
}

void check_teams(const GpuBody& body, const Schedule& schedule) {
  check_teams_possible(body);
  const std::vector<Region> inner = Region::in(body.region.body());
  refuse_unless(schedule.inner.size() == inner.size(), "it has ", counted(inner.size(), "region"),
                " inside, and each needs an inner(in-team)");
  for (const auto& [region, own] : zip(inner, schedule.inner)) {
    refuse_unless(own.form == Form::InTeam && own.inner.empty() && own.jammed.empty() && own.otherwise.empty(),
                  "a region inside a team has the form 'in-team', and no more");
    check_cells(region.body(), own);
  }
}

void check_kernel(const GpuBody& body, const Schedule& schedule, const Planning& planning) {
  refuse_unless(schedule.jammed.empty() && (schedule.inner.empty() || schedule.form == Form::GpuTeams),
                "only a team gives the regions inside it a schedule");
  switch (schedule.form) {
    case Form::GpuThreads: return check_threads(body, schedule);
    case Form::GpuTeams: return check_teams(body, schedule);
    case Form::GpuTile: return check_tile_fits(tiled_body(body, planning.optimizer), schedule);
    default:
      throw Illegal(
          cat("a region on ", planning.machine.level, " cannot have the form '", name_of(schedule.form), '\''));
  }
}

}  // namespace

unsigned most_block_threads(const GpuBody& body) {
  const std::uint64_t fitting = bit_floor(most_block_locals / (local_bytes(*body.flat) + 1));
  return static_cast<unsigned>(std::clamp<std::uint64_t>(fitting, 1, Schedule().block_threads));
}

bool can_merge_in_block(const Region& region, unsigned block_threads) {
  return region.is_reduction() && region.traits().total_size <= largest_combined_value && !can_fail(region.merge()) &&
         block_threads >= edf::warp_size;
}

void check_teams_possible(const GpuBody& body) {
  refuse_unless(!Region::in(body.region.body()).empty(), "it has no region inside for a team to share");
  const TeamSharing sharing(body.region.body());
  refuse_unless(sharing.is_possible, "the threads of a team could disagree on what its body writes");
  refuse_unless(sharing.largest_value <= largest_combined_value, "a value that it reduces is too large");
  refuse_unless(sharing.shared_bytes <= most_team_locals && sharing.private_bytes <= most_private_locals,
                "its local arrays are too large");
}

void check_tile_fits(const TiledBody& body, const Schedule& tile) {
  refuse_unless(tile.cells >= 2 && tile.cells <= 8 && has_single_bit(tile.cells) && has_single_bit(tile.depth),
                "a tile has 2, 4 or 8 'cells', and a 'depth' that is a power of two");
  std::uint64_t bytes = 0;
  for (const TileLoop::Operand& operand : body.loop.operands) bytes += stage_bytes(operand, tile);
  refuse_unless(bytes <= most_shared_bytes, "its operands would take over ", byte_size(most_shared_bytes));
}

void check_gpu_schedule(const Region& region, const Schedule& schedule, const Planning& planning) {
  const GpuBody body = gpu_body(region, planning.optimizer);
  std::set<std::pair<Form, unsigned>> kinds;
  for (const Schedule* kernel : alternatives(schedule)) {
    check_kernel(body, *kernel, planning);
    refuse_unless(kinds.emplace(kernel->form, kernel->form == Form::GpuTile ? kernel->cells : kernel->spread).second,
                  "the driver could not choose between two of its alternatives");
  }
  refuse_unless(kinds.contains({Form::GpuThreads, 0}),
                "one alternative must suit any launch: 'gpu-threads' without 'spread'");
}

}  // namespace vcc::compiler
