#include "steps.hpp"

#include "compiler/cpu/lane_box.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/schedule/cpu_body.hpp"
#include "compiler/transform/approximate_roots.hpp"
#include "compiler/transform/memoize.hpp"
#include "compiler/transform/settle_rounding.hpp"
#include "compiler/transform/split_values.hpp"
#include "compiler/transform/steady_state.hpp"
#include "compiler/transform/unroll.hpp"
#include "compiler/widen/converge.hpp"
#include "compiler/widen/prepare.hpp"
#include "compiler/widen/short_offsets.hpp"

namespace vcc::opt {
namespace {

using namespace compiler;
using llvm::Function;

Grid grid_of(const Schedule& schedule) {
  Grid grid{schedule.lanes, schedule.interleave, schedule.rows, llvm::SmallVector<compiler::Step>(region_axes)};
  grid.steps[schedule.axis] = {1, schedule.lanes, 0};
  if (schedule.rows > 1) grid.steps[schedule.row_axis].row = 1;
  return grid;
}

Region region_around(Function& body) {
  const std::optional<Region> region = region_of(body);
  refuse_unless(region.has_value(), "no region has @body as its body");
  return *region;
}

void steady_state(Function& body, const Schedule& schedule, Compilation&) {
  // An integer that is captured counts as a size.
  llvm::SmallVector<Role> roles(Region::first_body_capture, Role::Other);
  roles.resize(body.arg_size(), Role::Size);
  assume_steady_state(body, schedule.axis, roles, Assume::Everything);
}

void unroll(Function& body, const Schedule& schedule, Compilation& compilation) {
  Function* unrolled = without_loops(body, schedule.unrolled, *compilation.optimizer);
  refuse_unless(unrolled != nullptr, "its loops cannot be unrolled within that size");
  unrolled->setName("unrolled");
}

void pack(Function& body, const Schedule& schedule, Compilation& compilation) {
  const std::optional<Packing> packing = pack_shared_loads(body, grid_of(schedule), *compilation.optimizer);
  refuse_unless(packing.has_value(), "its rows share no load that can be moved ahead of the rest");
  packing->count->setName("count");
  packing->pack->setName("pack");
  packing->tile->setName("tile");
}

using S = const Schedule&;
using C = Compilation&;

constexpr Step all_steps[] = {
    {"privatise-atomics", [](Function& body, S s, C c) { private_tables(region_around(body), s, *c.optimizer); }},
    {"jam", [](Function& body, S s, C c) { jammed_body(region_around(body), s.jam, *c.optimizer); }},
    {"split-small-values", [](Function& body, S, C c) { split_small_values(body, *c.optimizer); }},
    {"approximate-roots", [](Function& body, S, C c) { approximate_roots(body, *c.optimizer); }},
    {"settle-rounding",
     [](Function& body, S, C c) { settle_rounding(body, c.machine().has(Feature::FusedMultiplyAdd)); }},
    {"strip-mine-indices",
     [](Function& body, S s, C c) { strip_mine_indices(body, s.axis, *c.optimizer).function->setName("in_strips"); }},
    {"keep-loads", [](Function& body, S s, C) { memoize_strided_loads(body, s.axis, s.keep); }},
    {"steady-state", steady_state},
    {"unroll", unroll},
    {"prepare-lanes", [](Function& body, S s, C c) { prepare_for_lanes(body, s.lanes, *c.optimizer); }},
    {"converge",
     [](Function& body, S s, C c) {
       prepare_for_lanes(body, s.lanes, *c.optimizer);
       converge_lanes(body, grid_of(s), *c.optimizer);
     }},
    {"shorten-offsets",
     [](Function& body, S s, C c) {
       shorten_offsets(body, grid_of(s));
       c.optimizer->run(body, "instsimplify,early-cse,adce");
     }},
    {"pack", pack},
    {"widen",
     [](Function& body, S s, C c) {
       prepare_for_lanes(body, s.lanes, *c.optimizer);
       widen(body, grid_of(s), widen_options(s, c.machine()));
     }},
};

}  // namespace

std::span<const Step> steps() { return all_steps; }

}  // namespace vcc::opt
