#include "compiler/schedule/gpu_legality.hpp"

#include <llvm/IR/InstIterator.h>

#include <set>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/analysis/team_sharing.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/schedule/sum_forms.hpp"
#include "edf/gpu_image.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// In bytes.
constexpr std::uint64_t largest_combined_value = 64;
constexpr std::uint64_t most_team_locals = 8 << 10;
constexpr std::uint64_t most_private_locals = 2 << 10;
constexpr std::uint64_t largest_group = 128;

constexpr std::size_t most_split_regions = 4;

void check_cells(Function& body, const Schedule& schedule) {
  refuse_unless(has_single_bit(schedule.cells), "'cells' must be a power of two");
  if (!schedule.vectors) return;
  refuse_unless(runs_straight_through(body), "'vectors' needs a body that has no loop and cannot fail");
  for (const Stream& stream : find_streams(body, schedule.axis))
    refuse_unless(std::uint64_t{schedule.cells} * stream.size() <= largest_group, "a thread's cells have at most ",
                  largest_group, " bytes");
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
  refuse_unless(!schedule.spread || schedule.unroll == 1, "'spread' leaves no loop to unroll");
  refuse_unless(has_single_bit(schedule.block_threads), "'block-threads' must be a power of two");
  refuse_unless(!schedule.merge_in_block || (can_merge_on_device(region) && schedule.block_threads >= edf::warp_size),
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
  if (schedule.split) check_split_possible(body);
  switch (schedule.form) {
    case Form::GpuTranspose: return check_transpose_possible(body);
    case Form::GpuProduct: return check_product(body.region, Product(body.region, planning.optimizer), planning);
    case Form::GpuThreads: return check_threads(body, schedule);
    case Form::GpuTeams: return check_teams(body, schedule);
    case Form::GpuTile: return check_tile_fits(tiled_body(body, planning.optimizer), schedule);
    default:
      throw Illegal(
          cat("a region on ", planning.machine.level, " cannot have the form '", name_of(schedule.form), '\''));
  }
}

}  // namespace

bool can_merge_on_device(const Region& region) {
  return region.is_reduction() && region.traits().total_size <= largest_combined_value && !can_fail(region.merge());
}

void check_teams_possible(const GpuBody& body) {
  refuse_unless(!Region::in(body.region.body()).empty(), "it has no region inside for a team to share");
  const TeamSharing sharing(body.region.body());
  refuse_unless(sharing.is_possible, "the threads of a team could disagree on what its body writes");
  refuse_unless(sharing.largest_value <= largest_combined_value, "a value that it reduces is too large");
  refuse_unless(sharing.shared_bytes <= most_team_locals && sharing.private_bytes <= most_private_locals,
                "its local arrays are too large");
}

// The body's way to each region inside is run again for each piece, after the regions before it.
void check_split_possible(const GpuBody& body) {
  check_teams_possible(body);
  Function& function = body.region.body();
  const std::vector<Region> inner = Region::in(function);
  const Analyses analyses(function);
  refuse_unless(!body.region.is_reduction() && body.region.traits().rank < region_axes,
                "it has no index to spare for pieces");
  refuse_unless(inner.size() <= most_split_regions && !has_other_cycles(function, analyses.loops) &&
                    all_of(inner,
                           [&](const Region& region) {
                             const Value* count = region.count(region_axes - 1);
                             return region.traits().rank == 1 && (isa<ConstantInt>(count) || is_capture(count)) &&
                                    analyses.loops.getLoopFor(region.call().getParent()) == nullptr;
                           }),
                "the regions inside are not a few loops of one index, each of a length that all iterations share");

  const TeamSharing sharing(function);
  refuse_unless(sharing.locals.empty(), "a region inside writes a local of its body");
  SmallVector<Instruction*> writes;
  for (Function* writer : sharing.writing_bodies)
    for (Instruction& instruction : instructions(*writer))
      if (written_address(instruction) != nullptr) writes.push_back(&instruction);
  for (Instruction& instruction : instructions(function)) {
    const SmallVector<Value*, 2> addresses = accessed_addresses(instruction);
    const auto is_local = [](Value* address) { return all_of(objects_of(address), IsaPred<AllocaInst>); };
    // What comes after the last region may also lie on a way that passes it by, and then runs in the last phase alone.
    if (all_of(addresses, is_local) ||
        none_of(inner, [&](const Region& region) { return isPotentiallyReachable(&instruction, &region.call()); }))
      continue;
    refuse_unless(!is_contained(sharing.common_writes, &instruction) &&
                      all_of(writes, [&](const Instruction* write) { return are_apart(*write, instruction); }),
                  "its way to a region inside cannot be run twice");
  }
}

void check_transpose_possible(const GpuBody& body) {
  refuse_unless(body.region.traits().rank >= 2 && !body.region.is_reduction() && runs_straight_through(*body.flat),
                "it is no loop of rows and columns that runs straight through");
  std::uint64_t bytes = 0;
  for (const Stream& stream : find_transposed_streams(*body.flat)) bytes += transposing_stage_bytes(stream);
  refuse_unless(bytes != 0, "none of its cells lie along its columns");
  refuse_unless(bytes <= most_shared_bytes, "its columns would take over ", byte_size(most_shared_bytes));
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
    refuse_unless(kernel == &schedule || (!kernel->split && kernel->form != Form::GpuProduct),
                  "only the first alternative can be split, or be a product");
    refuse_unless(kinds.emplace(kernel->form, kernel->form == Form::GpuTile ? kernel->cells : kernel->spread).second,
                  "the driver could not choose between two of its alternatives");
  }
  refuse_unless(kinds.contains({Form::GpuThreads, 0}),
                "one alternative must suit any launch: 'gpu-threads' without 'spread'");
}

}  // namespace vcc::compiler
