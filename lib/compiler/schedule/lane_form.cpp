#include "compiler/schedule/lane_form.hpp"

#include "compiler/analysis/stencil.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/schedule/cpu_legality.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned most_lanes = 64;
constexpr double least_stencil_share = 0.25;
constexpr unsigned largest_stencil = 200;  // in instructions
constexpr unsigned largest_transpose = 32;

// The count follows from the types, which a first preparation at the likeliest count shows.
void choose_lanes(LaneBody& body, const Machine& machine) {
  body.prepare_steady_state(machine.vector_bytes / 4);
  const unsigned element = typical_element_bytes(*body.steady, Variances(*body.steady, body.grid(1)));
  const unsigned lanes = std::clamp(machine.vector_bytes / element, least_lanes(body, machine), most_lanes);
  if (lanes != body.lanes) body.prepare_steady_state(lanes);
}

// These three turn `lanes` into their form along its row axis, or throw Illegal.
void make_tile(LaneForm& lanes, const Machine& machine) {
  const Grid grid = lanes.body.grid(2, 2);
  const Estimate tiled = estimate_in_lanes(*lanes.body.steady, grid, machine);
  refuse_unless(tiled.shared_loads != 0 && !tiled.has_divergent_loop && tiled.cost < lanes.estimate.cost &&
                    unsupported_operation(*lanes.body.steady, grid, machine).empty(),
                "its rows share nothing");
  lanes.form = Form::Tile;
  lanes.estimate = tiled;
}

void make_transpose(LaneForm& lanes, const Region& region, const Machine& machine) {
  LaneBody& body = lanes.body;
  const unsigned rows = std::min(body.lanes, transposed_side);
  refuse_unless(body.row_axis == lanes.crossing_axis && lanes.estimate.instructions <= largest_transpose &&
                    run_length(region, body.scalar, *body.row_axis).value_or(rows) >= rows,
                "it is no small transpose");
  body.prepare_transpose(rows);
  Estimate transposed = estimate_in_lanes(*body.together, body.grid(2, rows), machine);
  refuse_unless(!transposed.has_gather && !transposed.has_per_lane_code, "it would still gather");
  // The edges still gather.
  transposed.masks_are_cheap = lanes.estimate.masks_are_cheap;
  lanes.form = Form::Transpose;
  lanes.estimate = transposed;
}

void make_stencil(LaneForm& lanes, Optimizer& optimizer) {
  refuse_unless(lanes.estimate.instructions <= largest_stencil, "it is too large for a stencil");
  lanes.unrolled = lanes.estimate.has_loop ? largest_stencil : 0;
  lanes.body.prepare_stencil(lanes.unrolled);
  refuse_unless(
      share_of_repeated_loads(*lanes.body.unprepared_together, *lanes.body.row_axis, optimizer) >= least_stencil_share,
      "its rows repeat few loads");
  lanes.form = Form::Stencil;
}

// `lanes` stays as it was unless `make` succeeds.
void try_rows(LaneForm& lanes, unsigned row_axis, function_ref<void(LaneForm&)> make) {
  LaneForm trial = lanes;
  trial.body.row_axis = row_axis;
  try {
    make(trial);
  } catch (const Illegal&) {
    return;
  }
  lanes = std::move(trial);
}

void choose_rows(LaneForm& lanes, const Region& region, const Planning& planning) {
  SmallVector<unsigned> axes;
  for (unsigned axis = region_axes; axis-- > region.first_axis();)
    if (lanes.body.can_run_together(axis)) axes.push_back(axis);
  for (const unsigned axis : axes)
    if (lanes.estimate.has_loop) try_rows(lanes, axis, [&](LaneForm& trial) { make_tile(trial, planning.machine); });
  for (const unsigned axis : axes) {
    if (lanes.form != Form::Lanes) return;
    try_rows(lanes, axis, [&](LaneForm& trial) {
      trial.estimate.has_gather ? make_transpose(trial, region, planning.machine)
                                : make_stencil(trial, planning.optimizer);
    });
  }
}

}  // namespace

std::optional<std::uint64_t> run_length(const Region& region, const StripMinedBody& body, unsigned axis) {
  std::optional<std::int64_t> length;
  if (const auto* count = dyn_cast<ConstantInt>(region.count(axis)))
    length = std::max<std::int64_t>(count->getSExtValue(), 1);
  if (body.lengths[axis] != 0) length = std::min(body.lengths[axis], length.value_or(INT64_MAX));
  return length;
}

LaneForm choose_lane_form(const Region& region, const StripMinedBody& body, unsigned axis, const Planning& planning) {
  const Machine& machine = planning.machine;
  LaneForm lanes{LaneBody(region, body, axis, planning.optimizer)};
  choose_lanes(lanes.body, machine);
  lanes.estimate = estimate_in_lanes(*lanes.body.steady, lanes.body.grid(1), machine);
  if (lanes.estimate.has_gather && !lanes.estimate.has_loop)
    for (unsigned other = region.first_axis(); other < region_axes; ++other)
      if (!lanes.body.crossing_accesses(*lanes.body.steady, other).empty()) lanes.crossing_axis = other;
  if (planning.sizing != Sizing::Smallest && !lanes.estimate.has_divergent_loop) choose_rows(lanes, region, planning);
  lanes.body.prepare_merge();
  return lanes;
}

}  // namespace vcc::compiler
