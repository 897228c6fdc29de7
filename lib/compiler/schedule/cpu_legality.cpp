#include "compiler/schedule/cpu_legality.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/schedule/cpu_body.hpp"
#include "compiler/schedule/sum_forms.hpp"
#include "compiler/widen/access_plan.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned most_copies_in_step = 64;

// Null if the machine has all that the instruction needs.
const char* lacking(const Instruction& instruction, const Variances& variances, const AccessPlan& plan,
                    const Machine& machine) {
  if (plan.is_unused(instruction)) return nullptr;
  if (callee_name(instruction) == fail_if_name) return nullptr;
  if (!isa<PHINode>(instruction) && is_per_lane(instruction)) return "an operation on each lane by itself";
  if (isa<LoadInst, StoreInst>(instruction)) {
    if (const AccessGroup* group = plan.group_of(&instruction); group != nullptr && group->is_slow())
      return "a gather or a scatter";
    if (variances.flow().is_masked(instruction.getParent()) && !instruction.hasMetadata(always_valid_mark) &&
        !machine.can_mask(element_bytes(instruction)))
      return "an access under a condition";
  }
  if (instruction.isIntDivRem() && needs_mask(instruction)) return "a division";
  SmallVector<Type*> types{instruction.getType()};
  for (const Use& operand : instruction.operands())
    if (!operand->getType()->isPointerTy() || !isa<LoadInst, StoreInst, CallInst>(instruction))
      types.push_back(operand->getType());
  for (const Type* type : types) {
    if (type->isFloatTy() && !machine.has(Feature::FloatLanes)) return "float";
    if (type->isDoubleTy() && !machine.has(Feature::DoubleLanes)) return "double";
    const bool is_long = type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() / 8 > 4);
    if (is_long && !machine.has(Feature::LongLanes) && !isa<TruncInst>(instruction)) return "64-bit integers";
  }
  return nullptr;
}

void check_axis(const Region& region, unsigned axis) {
  refuse_unless(axis >= region.first_axis(), "it has no axis ", axis, ", since its rank is ", region.traits().rank);
}

void check_tasks(const Region& region, const Schedule& schedule) {
  refuse_unless(
      !schedule.threads || schedule.tasks == 1 || schedule.tasks * region.traits().total_size <= most_partial_bytes,
      "the partial results of ", schedule.tasks, " tasks would take over ", byte_size(most_partial_bytes));
  refuse_unless(schedule.tables == 0 || schedule.table_cells != 0, "its tables need cells");
  refuse_unless(std::uint64_t{8} * schedule.tables * schedule.table_cells <= most_private_bytes,
                "its tables may take over ", byte_size(most_private_bytes));
}

void check_lane_settings(const Region& region, const Schedule& schedule, const Machine& machine) {
  check_axis(region, schedule.axis);
  if (schedule.form != Form::Lanes || schedule.square != 0) check_axis(region, schedule.row_axis);
  refuse_unless(schedule.square == 0 || (has_single_bit(schedule.square) && !schedule.masked_edges &&
                                         schedule.align == 0 && schedule.stream == 0),
                "'square' must be a power of two, and excludes 'masked-edges', 'align' and 'stream'");
  refuse_unless((schedule.square == 0 && !schedule.converge) || machine.has(Feature::LaneMoves), machine.level,
                " cannot choose among its lanes");
  refuse_unless(schedule.inner.empty(), "the regions inside it run in its lanes, and take no schedule");
  refuse_unless(schedule.lanes > 1 && has_single_bit(schedule.lanes), "'lanes' must be a power of two above 1");
  refuse_unless(schedule.form == Form::Lanes || schedule.rows > 1, "'rows' must be above 1");
  refuse_unless(schedule.interleave * schedule.rows <= most_copies_in_step, "a step may have at most ",
                most_copies_in_step, " vectors");
  refuse_unless(schedule.form != Form::Transpose || (has_single_bit(schedule.rows) && schedule.rows <= schedule.lanes),
                "a transpose's 'rows' must be a power of two, and no more than its lanes");
  refuse_unless(schedule.interleave % schedule.pack_interleave == 0, "'pack-interleave' must divide 'interleave'");
  refuse_unless(!schedule.masked_edges || machine.has(Feature::MaskedWords), machine.level, " has no masked accesses");
  refuse_unless(schedule.stream == 0 || machine.has(Feature::StreamingStores), machine.level,
                " has no streaming stores");
  refuse_unless(schedule.align == 0 || !region.is_reduction(), "aligning a reduction would tie its bits to an address");
  refuse_unless(schedule.align == 0 || schedule.align >= schedule.lanes, "'align' must be at least 'lanes'");
}

void check_lanes(const Region& region, const Schedule& schedule, const Planning& planning) {
  check_lane_settings(region, schedule, planning.machine);
  const LaneBody body = lane_body(region, schedule, planning);
  const unsigned least = least_lanes(*body.unclamped, planning.machine);
  refuse_unless(schedule.lanes >= least, "it needs at least ", least, " lanes on ", planning.machine.level);
  refuse_unless(schedule.interleave * schedule.rows <= most_copies(body), "its local arrays are too large");
  refuse_unless(!schedule.whole_strips || (schedule.strip[schedule.axis] != 0 && !body.has_edges()),
                "'whole-strips' needs strips along the lanes, and a body with no edges");
  const std::string obstacle = obstacle_of(body, schedule, planning.machine);
  refuse_unless(obstacle.empty(), obstacle);
}

void check_loops(const Region& region, const Schedule& schedule, const Planning& planning);

void check_part(const Region& region, const Schedule& schedule, const Planning& planning) {
  refuse_unless(!schedule.threads && schedule.tables == 0, "only a top-level schedule has threads or tables");
  refuse_unless(schedule.fuse == 0 && !schedule.takes_sum_apart(),
                "only a top-level schedule fuses, or takes a sum apart");
  check_loops(region, schedule, planning);
}

void check_serial(const Region& region, const Schedule& schedule, const Planning& planning) {
  const std::vector<Region> inner = Region::in(region.body());
  refuse_unless(schedule.inner.size() == inner.size(), "it has ", counted(inner.size(), "region"),
                " inside, and each needs an inner(...)");
  for (const auto& [nested, own] : zip(inner, schedule.inner)) check_part(nested, own, planning);
  if (schedule.jam == 1) return;
  refuse_unless(schedule.unroll == 1, "'jam' and 'unroll' exclude each other");
  check_part(Region::in(jammed_body(region, schedule.jam, planning.optimizer)).front(), schedule.jammed.front(),
             planning);
}

void check_loops(const Region& region, const Schedule& schedule, const Planning& planning) {
  refuse_unless(schedule.form == Form::Serial || schedule.is_in_lanes(), "a region on ", planning.machine.level,
                " cannot have the form '", name_of(schedule.form), '\'');
  refuse_unless(schedule.jammed.size() == (schedule.jam > 1 ? 1 : 0), "'jam' and one jammed(...) go together");
  refuse_unless(schedule.otherwise.empty() == (schedule.least_rows == 0),
                "'least-rows' and an alternative go together");
  refuse_unless(schedule.block == Schedule::PerAxis{} || !region.is_reduction(),
                "a reduction cannot be walked in blocks");
  schedule.is_in_lanes() ? check_lanes(region, schedule, planning) : check_serial(region, schedule, planning);
  for (const Schedule& otherwise : schedule.otherwise) check_part(region, otherwise, planning);
}

}  // namespace

unsigned least_lanes(const Function& body, const Machine& machine) {
  // HVX has no short vectors, so LLVM pads them, and gets that wrong for masks.
  if (!machine.has(Feature::LaneMoves)) return machine.vector_bytes / 4;
  // A masked access of 8 bytes needs its mask padded with zeros, and LLVM 22 drops the padding if it spills that mask.
  const bool accesses_bytes = any_of(instructions(body), [](const Instruction& access) {
    return isa<LoadInst, StoreInst>(access) && getLoadStoreType(&access)->isIntegerTy(8);
  });
  return machine.has(Feature::MaskedBytes) && accesses_bytes ? 16 : 2;
}

unsigned most_copies(const LaneBody& body) {
  return static_cast<unsigned>(
      std::max<std::uint64_t>(most_private_bytes / std::max<std::uint64_t>(local_bytes(*body.steady), 1), 1));
}

std::string obstacle_of(const LaneBody& body, const Schedule& schedule, const Machine& machine) {
  if (machine.has(Feature::LaneMoves)) return "";
  Function& prepared = body.together != nullptr && schedule.rows > 1 ? *body.together : *body.steady;
  const Variances variances(prepared, body.grid(schedule.interleave, schedule.rows));
  const AccessPlan plan(prepared, variances, body.lanes, machine);
  for (const Instruction& instruction : instructions(prepared)) {
    if (!variances.of(&instruction).varying || instruction.isTerminator()) continue;
    if (const char* what = lacking(instruction, variances, plan, machine)) {
      const std::string place = location_text(instruction);
      return cat("it needs ", what, ", which these vectors lack", place.empty() ? "" : " (" + place + ')');
    }
  }
  return "";
}

void check_cpu_schedule(const Region& region, const Schedule& schedule, const Planning& planning) {
  if (schedule.takes_sum_apart()) {
    check_sum_schedule(region, schedule, planning);
    return check_cpu_schedule(region, schedule.otherwise.front(), planning);
  }
  check_tasks(region, schedule);
  private_tables(region, schedule, planning.optimizer);
  check_loops(region, schedule, planning);
}

}  // namespace vcc::compiler
