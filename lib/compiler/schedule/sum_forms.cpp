#include "compiler/schedule/sum_forms.hpp"

#include "compiler/analysis/contraction.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/transform/replay.hpp"
#include "compiler/transform/small_tensors.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned packed_column_bytes = 64 << 20;

// Packing an operand pays once so many indices of the other side share it, if the alternative is a register tile, which
// needs no such pass over its rows; and if it is none.
constexpr unsigned least_sharing_beside_tile = 256;
constexpr unsigned least_sharing = 16;
constexpr unsigned least_product_steps = 16;

// A sweep's partial sums add a thirtieth or less to the memory that it moves.
constexpr unsigned sweep_task_rows = 64;
constexpr unsigned least_swept_rows = 256;
constexpr unsigned swept_rows = 4;

unsigned lanes_for(const Sum& sum, const Machine& machine) {
  return 8 * machine.vector_bytes / sum.type()->getScalarSizeInBits();
}

void check_sweep(const Region& region, const Sums& sums, const Planning& planning) {
  refuse_unless(planning.machine.has(Feature::LaneMoves), planning.machine.level, " cannot choose among its lanes");
  refuse_unless(!region.is_reduction() && region.traits().rank == 1, "it is no loop of one index");
  for (const Sum& sum : sums) {
    refuse_unless(sum.parts.size() == 1 && sum.loops().size() == 1 && !sum.loops().front()->ragged_axis,
                  "its sum is not one loop of a fixed length");
    // Where no index passes such a condition, the count of trips may be any number.
    refuse_unless(sum.guards_of(*cast<Instruction>(sum.loops().front()->position)).empty(),
                  "only some of its indices have a sum");
    refuse_unless(is_plain_number(sum.type()) && sum.may_reorder, "its sum has to keep its order");
    refuse_unless(sum.type()->getScalarSizeInBits() == sums.front().type()->getScalarSizeInBits(),
                  "its sums differ in size");
  }
  without_terms(region, 0, planning.optimizer);
}

// A tile that packs its columns, has no edges and reads its rows along their lines is as fast as a product while it is
// narrow.
bool is_good_tile(const Schedule& usual, Product& product) {
  Sum& sum = product.sum;
  if (usual.form != Form::Tile || usual.pack == 0 || product.is_padded() || !sum.domain.empty() ||
      sum.terms().size() != 1)
    return false;
  return all_of(sum.risks_of(product.factors_of(*sum.terms().front(), product.rows)), [&](const Instruction* load) {
    const std::optional<Polynomial> step =
        isa<LoadInst>(load) ? sum.address_of(*load).step(sum.loops().back()->position) : std::nullopt;
    return step && step->constant();
  });
}

Schedule plan_product(const Region& region, const Schedule& usual, const Planning& planning) {
  const Machine& machine = planning.machine;
  Product product(region, planning.optimizer);
  Schedule schedule{.form = Form::Product, .lanes = lanes_for(product.sum, machine)};
  for (const unsigned steps : {2U, 4U})
    if (dot_product(product, steps, machine)) schedule.dot = steps;
  refuse_unless(machine.has(Feature::LaneMoves) || schedule.dot > 1, "it would pack one cell at a time");
  check_product(region, product, planning);

  // The sums, a vector of each part and a broadcast fill the registers. An unfused product takes one more.
  schedule.rows = machine.vector_registers / 4;
  const bool is_fused = product.sum.type()->isIntegerTy() ? schedule.dot == 4 : machine.has(Feature::FusedMultiplyAdd);
  schedule.interleave = (machine.vector_registers - (is_fused ? 1 : 2)) / (schedule.rows + 1);
  // One panel's steps stay in the second level of cache while the rows pass through it, and those stay in the last.
  const unsigned panel_bytes = planning.caches.second / 8;
  schedule.steps = std::max(panel_bytes / (schedule.interleave * machine.vector_bytes), 1U) * schedule.dot;
  if (planning.sizing == Sizing::Wide) {
    schedule.steps *= 2;
    schedule.task_rows *= 2;
  }
  schedule.chunk = planning.caches.last / 4;
  schedule.pack = packed_column_bytes;
  const bool has_rival = schedule.dot == 1 && is_good_tile(usual, product);
  schedule.least_rows = has_rival ? least_sharing_beside_tile : least_sharing;
  schedule.least_columns = std::max(schedule.least_rows, schedule.lanes);
  schedule.least_steps = least_product_steps;
  return schedule;
}

// Whether a load walks down the columns of a matrix.
bool runs_down_columns(Sum& sum) {
  return !sum.loops().empty() && any_of(sum.terms(), [&](const SumPart* term) {
    return any_of(sum.risks_of(term->factors), [&](const Instruction* load) {
      if (!isa<LoadInst>(load)) return false;
      const Polynomial address = sum.address_of(*load);
      const Polynomial cell(static_cast<std::int64_t>(access_size(*load)));
      const std::optional<Polynomial> down = address.step(sum.loops().front()->position);
      return address.step(sum.body().getArg(region_axes - 1)) == cell && down && *down != Polynomial(0) &&
             *down != cell && *down != cell * Polynomial(-1);
    });
  });
}

Schedule plan_sweep(const Region& region, const Planning& planning) {
  Sums sums = separate_sums(region, planning.optimizer);
  refuse_unless(any_of(sums, runs_down_columns), "it walks down no columns");
  check_sweep(region, sums, planning);
  return {.form = Form::Sweep,
          .lanes = lanes_for(sums.front(), planning.machine),
          .rows = planning.sizing == Sizing::Wide ? 2 * swept_rows : swept_rows,
          .least_rows = least_swept_rows,
          .task_rows = sweep_task_rows,
          .chunk = planning.caches.first / 2};
}

}  // namespace

void check_product(const Region& region, const Product& product, const Planning& planning) {
  refuse_unless(all_of(product.guessed_objects, [&](const Value* object) { return has_bounds(object, region); }),
                "it loads under a condition on another index, from memory of unknown bounds");
  without_sum(region, planning.optimizer);
}

std::optional<DotProduct> dot_product(const Product& product, unsigned steps, const Machine& machine) {
  const auto fits = [&](const ProductSide& side, bool is_signed) {
    return (is_signed ? side.signed_bits : side.unsigned_bits) <= 32 / steps;
  };
  if (!product.sum.type()->isIntegerTy()) return std::nullopt;
  if (steps == 2 && machine.has(Feature::DotPairs) && fits(product.rows, true) && fits(product.columns, true))
    return DotProduct{DotKind::SignedPairs};
  if (steps != 4) return std::nullopt;

  struct Signs {
    DotKind kind;
    bool of_rows;
    bool of_columns;
  };
  constexpr Signs all[] = {{DotKind::SignedBytes, true, true},
                           {DotKind::UnsignedBytes, false, false},
                           {DotKind::UnsignedBySignedBytes, false, true},
                           {DotKind::SignedByUnsignedBytes, true, false}};
  for (const bool flips : {false, true})
    for (const auto& [kind, of_rows, of_columns] : all)
      if (machine.has(of_rows == of_columns ? Feature::DotSameBytes : Feature::DotMixedBytes) &&
          fits(product.rows, of_rows != flips) && fits(product.columns, of_columns))
        return DotProduct{kind, flips};
  return std::nullopt;
}

std::optional<Schedule> plan_sum(const Region& region, const Schedule& usual, const Planning& planning) {
  if (planning.sizing < Sizing::Usual || region.is_reduction() || usual.tables != 0 || !has_loops(region.body()))
    return std::nullopt;
  Schedule schedule;
  if (!is_legal([&] {
        schedule = region.traits().rank == 1 ? plan_sweep(region, planning) : plan_product(region, usual, planning);
      }))
    return std::nullopt;
  schedule.threads = true;
  schedule.tasks = most_tasks;
  schedule.otherwise = {usual};
  return schedule;
}

void check_sum_schedule(const Region& region, const Schedule& schedule, const Planning& planning) {
  const Machine& machine = planning.machine;
  refuse_unless(schedule.otherwise.size() == 1 && !schedule.otherwise.front().takes_sum_apart() &&
                    schedule.otherwise.front().fuse == 0,
                "it needs an ordinary schedule after '|'");
  refuse_unless(schedule.inner.empty() && schedule.jammed.empty(), "the regions inside it take no schedule");
  refuse_unless(schedule.lanes > 1 && has_single_bit(schedule.lanes), "'lanes' must be a power of two above 1");
  if (schedule.form == Form::Sweep) return check_sweep(region, separate_sums(region, planning.optimizer), planning);

  refuse_unless(schedule.rows > 1 && has_single_bit(schedule.rows),
                "a product's 'rows' must be a power of two above 1");
  refuse_unless(schedule.interleave * schedule.rows <= 64, "a step may have at most 64 vectors");
  const Product product(region, planning.optimizer);
  refuse_unless(
      schedule.dot == 1 ? machine.has(Feature::LaneMoves) : dot_product(product, schedule.dot, machine).has_value(),
      machine.level, " cannot multiply its operands with dot=", schedule.dot);
  refuse_unless(schedule.dot == 1 || 4 * schedule.lanes == machine.vector_bytes, "a dot product takes whole vectors");
  check_product(region, product, planning);
}

}  // namespace vcc::compiler
