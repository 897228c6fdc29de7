#include "compiler/schedule/cpu_body.hpp"

#include "compiler/ir/illegal.hpp"
#include "compiler/transform/approximate_roots.hpp"
#include "compiler/transform/jam.hpp"
#include "compiler/transform/memoize.hpp"
#include "compiler/transform/settle_rounding.hpp"
#include "compiler/transform/specialise.hpp"
#include "compiler/transform/split_values.hpp"

namespace vcc::compiler {

using namespace llvm;

std::vector<PrivateTable> private_tables(const Region& region, const Schedule& schedule, Optimizer& optimizer) {
  if (schedule.tables == 0) return {};
  std::vector<PrivateTable> tables = privatise_atomics(region, {schedule.tables, schedule.table_cells});
  if (!tables.empty()) simplify_kernel(region.body(), optimizer);
  return tables;
}

Function& flat_body(const Region& region, const Planning& planning) {
  Function& flat = *copy_of(region.body());
  if (serialise_regions(flat)) planning.optimizer.simplify(flat);
  split_small_values(flat, planning.optimizer);
  if (planning.machine.has(Feature::InverseRoot)) approximate_roots(flat, planning.optimizer);
  settle_rounding(flat, planning.machine.has(Feature::FusedMultiplyAdd));
  return flat;
}

StripMinedBody without_index_strips(const StripMinedBody& body) { return {body.whole, body.whole, {}, {}, body.loops}; }

StripMinedBody with_kept_loads(const StripMinedBody& body, unsigned axis, unsigned bytes, Optimizer& optimizer) {
  StripMinedBody kept = body;
  kept.function = copy_of(*body.function);
  refuse_unless(memoize_strided_loads(*kept.function, axis, bytes), "no outer loop of it repeats a strided load");
  optimizer.run(*kept.function, "sroa");
  return kept;
}

LaneBody lane_body(const Region& region, const Schedule& schedule, const Planning& planning) {
  StripMinedBody scalar = strip_mine_indices(flat_body(region, planning), schedule.axis, planning.optimizer);
  if (schedule.strip == Schedule::PerAxis{}) scalar = without_index_strips(scalar);
  refuse_unless(schedule.strip == scalar.lengths, "its addresses call for strip=", scalar.lengths[0], ',',
                scalar.lengths[1], ',', scalar.lengths[2]);
  if (schedule.keep != 0) scalar = with_kept_loads(scalar, schedule.axis, schedule.keep, planning.optimizer);

  LaneBody body(region, scalar, schedule.axis, planning.machine, planning.optimizer);
  body.converges = schedule.converge;
  body.square = schedule.square;
  if (schedule.square != 0) body.row_axis = schedule.row_axis;
  body.prepare_steady_state(schedule.lanes);
  if (schedule.form != Form::Lanes) {
    refuse_unless(body.can_run_together(schedule.row_axis), "its rows along axis ", schedule.row_axis,
                  " cannot run together");
    body.row_axis = schedule.row_axis;
  }
  if (schedule.form == Form::Stencil) body.prepare_stencil(schedule.unrolled);
  if (schedule.form == Form::Transpose) body.prepare_transpose(schedule.rows);
  body.prepare_merge();
  if (schedule.masked_edges) body.prepare_masked_edges();
  if (schedule.pack != 0) body.prepare_packing(schedule.interleave);
  return body;
}

Function& jammed_body(const Region& region, unsigned rows, Optimizer& optimizer) {
  Function* jammed = jam_reductions(region, rows);
  refuse_unless(jammed != nullptr, "its body is not one reduction of a fixed length with straight code around it");
  simplify_kernel(*jammed, optimizer);
  refuse_unless(Region::in(*jammed).size() == 1, "its reduction never runs");
  return *jammed;
}

}  // namespace vcc::compiler
