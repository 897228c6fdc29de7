#include "compiler/schedule/lane_form.hpp"

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/contraction.hpp"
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
  const unsigned lanes = std::clamp(machine.vector_bytes / element, least_lanes(*body.unclamped, machine), most_lanes);
  if (lanes != body.lanes) body.prepare_steady_state(lanes);
}

// These three turn `lanes` into their form along its row axis, or throw Illegal.
void make_tile(LaneForm& lanes, const Machine& machine) {
  const Grid grid = lanes.body.grid(2, 2);
  lanes.estimate = estimate_in_lanes(*lanes.body.steady, grid, machine);
  for (const Contraction& contraction : find_contractions(Variances(*lanes.body.steady, grid)))
    lanes.column_operands += contraction.count_operands(false);
  refuse_unless(lanes.column_operands != 0 && !lanes.estimate.has_divergent_loop, "its rows share nothing");
  lanes.form = Form::Tile;
}

void make_transpose(LaneForm& lanes, const Region& region, const Machine& machine) {
  LaneBody& body = lanes.body;
  const unsigned rows = std::min(body.lanes, transposed_side);
  refuse_unless(body.row_axis == lanes.crossing_axis && lanes.estimate.instructions <= largest_transpose &&
                    run_length(region, body.scalar, *body.row_axis).value_or(rows) >= rows,
                "it is no small transpose");
  body.prepare_transpose(rows);
  const Estimate transposed = estimate_in_lanes(*body.together, body.grid(2, rows), machine);
  refuse_unless(!transposed.has_gather && !transposed.has_per_lane_code, "it would still gather");
  lanes.form = Form::Transpose;
}

void make_stencil(LaneForm& lanes) {
  refuse_unless(lanes.estimate.instructions <= largest_stencil, "it is too large for a stencil");
  lanes.unrolled = lanes.estimate.has_loop ? largest_stencil : 0;
  lanes.body.prepare_stencil(lanes.unrolled);
  refuse_unless(
      share_of_repeated_loads(*lanes.body.unprepared_together, *lanes.body.row_axis, 2) >= least_stencil_share,
      "its rows repeat few loads");
  lanes.form = Form::Stencil;
}

// For lanes that wander apart. Tuning gets the narrow variant without these, in case neighbours have nothing in common.
void add_coherent_forms(std::vector<LaneForm>& forms, const Region& region, const Planning& planning) {
  if (planning.sizing == Sizing::Narrow) return;
  const auto add = [&](function_ref<void(LaneBody&)> change) {
    LaneForm lanes = forms.back();
    change(lanes.body);
    if (!is_legal([&] { lanes.body.prepare_steady_state(lanes.body.lanes); })) return;
    lanes.estimate = estimate_in_lanes(*lanes.body.steady, lanes.body.grid(1), planning.machine);
    forms.push_back(std::move(lanes));
  };
  if (forms.front().estimate.has_gather) add([](LaneBody& body) { body.converges = true; });
  const unsigned axis = forms.front().body.axis;
  if (axis == region.first_axis() || forms.front().body.lanes < 4) return;
  add([&](LaneBody& body) {
    body.row_axis = axis - 1;
    body.square = 1U << Log2_32(body.lanes) / 2;
  });
}

void add_row_forms(std::vector<LaneForm>& forms, unsigned row_axis, const Region& region, const Machine& machine) {
  const Estimate plain = forms.front().estimate;
  const auto add = [&](function_ref<void(LaneForm&)> make) {
    LaneForm lanes = forms.front();
    lanes.body.row_axis = row_axis;
    if (is_legal([&] { make(lanes); })) forms.push_back(std::move(lanes));
  };
  if (plain.has_loop) add([&](LaneForm& lanes) { make_tile(lanes, machine); });
  if (plain.has_gather) {
    add([&](LaneForm& lanes) { make_transpose(lanes, region, machine); });
  } else {
    add(make_stencil);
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

std::vector<LaneForm> lane_forms(const Region& region, const StripMinedBody& body, unsigned axis,
                                 const Planning& planning) {
  const Machine& machine = planning.machine;
  LaneForm lanes{LaneBody(region, body, axis, machine, planning.optimizer)};
  choose_lanes(lanes.body, machine);
  lanes.estimate = estimate_in_lanes(*lanes.body.steady, lanes.body.grid(1), machine);
  if (lanes.estimate.has_gather && !lanes.estimate.has_loop)
    for (unsigned other = region.first_axis(); other < region_axes; ++other)
      if (!lanes.body.crossing_accesses(*lanes.body.steady, other).empty()) lanes.crossing_axis = other;
  lanes.body.prepare_merge();

  std::vector<LaneForm> forms{lanes};
  if (planning.sizing == Sizing::Smallest) return forms;
  if (lanes.estimate.has_divergent_loop) {
    if (machine.has(Feature::LaneMoves)) add_coherent_forms(forms, region, planning);
    return forms;
  }
  for (unsigned other = region_axes; other-- > region.first_axis();)
    if (lanes.body.can_run_together(other)) add_row_forms(forms, other, region, machine);
  return forms;
}

}  // namespace vcc::compiler
