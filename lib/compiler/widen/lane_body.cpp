#include "compiler/widen/lane_body.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/transform/split_values.hpp"
#include "compiler/transform/steady_state.hpp"
#include "compiler/transform/unroll.hpp"
#include "compiler/widen/converge.hpp"
#include "compiler/widen/prepare.hpp"
#include "compiler/widen/short_offsets.hpp"
#include "compiler/widen/square.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Each lane of each part keeps one on the stack.
constexpr std::uint64_t largest_reduced_value = 256;

// Whether it is computed from an extent. Those are the only argument slots that have a range.
bool is_size(Value* value, unsigned depth = 0) {
  if (depth > 6) return false;
  if (auto* parameter = dyn_cast<Argument>(value)) {
    const auto region = region_of(*parameter->getParent());
    return region && is_capture(parameter) && is_size(region->operand_for(*parameter), depth + 1);
  }
  if (argument_slot(*value)) return cast<Instruction>(value)->hasMetadata(LLVMContext::MD_range);
  return isa<BinaryOperator, CastInst>(value) &&
         any_of(cast<User>(value)->operands(), [&](Value* operand) { return is_size(operand, depth + 1); });
}

SmallVector<Role> roles_of(const Region& region, unsigned axis) {
  SmallVector<Role> roles(Region::first_body_capture, Role::Other);
  for (Value* capture : region.captures())
    roles.push_back(capture == region.count(axis) ? Role::RowLength : is_size(capture) ? Role::Size : Role::Other);
  return roles;
}

struct Simplified {
  Function* function;
  Function* range;
};

Simplified simplified(const Region& region, Function& original, unsigned axis, Assume what, Optimizer& optimizer) {
  Function* copy = copy_of(original);
  SmallVector<Role> roles = roles_of(region, axis);
  roles.resize(copy->arg_size(), Role::Other);
  Function* range = assume_steady_state(*copy, axis, roles, what);
  if (range == nullptr) return {&original, nullptr};
  optimizer.simplify(*copy);
  optimizer.run(*range, "early-cse,instsimplify,adce");
  return {copy, range};
}

bool ignores(const Function* range, unsigned axis) { return range == nullptr || range->getArg(axis)->use_empty(); }

}  // namespace

LaneBody::LaneBody(const Region& region, const StripMinedBody& scalar, unsigned axis, const edf::Machine& machine,
                   Optimizer& optimizer)
    : axis(axis), machine(&machine), scalar(scalar), region_(region), optimizer_(&optimizer) {
  const std::uint64_t total_size = region.traits().total_size;
  if (total_size > largest_reduced_value) throw Illegal("the value that it reduces is too large");
  const Simplified without_clamps = simplified(region, *scalar.function, axis, Assume::Addresses, optimizer);
  unclamped = without_clamps.function;
  masked_range = without_clamps.range;
  const Simplified without_tests = simplified(region, *unclamped, axis, Assume::Everything, optimizer);
  unprepared_steady_ = without_tests.function;
  steady_range = without_tests.range;
  if (region.is_reduction()) fields = fields_of(*unprepared_steady_->getArg(region_axes), total_size);
}

Function* LaneBody::prepared(Function& original, ArrayRef<unsigned> reduced_pointers) const {
  Function* copy = copy_of(original);
  if (!fields.empty()) {
    for (const unsigned position : reduced_pointers)
      spread_over_lanes(*copy->getArg(position), fields, region_.traits().total_alignment, lanes);
    optimizer_->run(*copy, "sroa,early-cse,instsimplify,adce");
  }
  prepare_for_lanes(*copy, lanes, *optimizer_);
  return copy;
}

void LaneBody::prepare_steady_state(unsigned lane_count) {
  lanes = lane_count;
  Function* source = unprepared_steady_;
  if (square != 0) {
    refuse_unless(!region_.is_reduction() && !scalar.has_strips() && row_axis != axis && square < lanes,
                  "its vectors cannot hold ", square, " rows");
    source = in_square(*scalar.function, *row_axis, axis, lanes / square);
    optimizer_->run(*source, "simplifycfg,combine");
    masked_range = steady_range = nullptr;
  }
  steady = prepared(*source, {region_axes});
  refuse_unless(!converges || converge_lanes(*steady, grid(1), *optimizer_),
                "it has no loop in which lanes can converge");
  shorten(*steady);
}

void LaneBody::shorten(Function& prepared) const {
  if (machine->has(edf::Feature::LaneMoves) && shorten_offsets(prepared, grid(1)))
    optimizer_->run(prepared, "instsimplify,early-cse,adce,loop-simplify,lcssa");
}

void LaneBody::prepare_merge() {
  if (!region_.is_reduction()) return;
  Function* split = copy_of(region_.merge());
  split_small_values(*split, *optimizer_);
  merge = prepared(*split, {0, 1});
}

void LaneBody::prepare_masked_edges() {
  masked = steady;
  if (steady_range == nullptr) return;
  masked = prepared(*unclamped, {region_axes});
  if (converges) converge_lanes(*masked, grid(1), *optimizer_);
  shorten(*masked);
}

// The iterations of a reduction share its partial result, so the steps of two rows must not interleave.
bool LaneBody::can_run_together(unsigned other_axis) const {
  return other_axis != axis && !region_.is_reduction() && ignores(masked_range, other_axis) &&
         ignores(steady_range, other_axis);
}

void LaneBody::prepare_stencil(unsigned most_unrolled) {
  Function* straight =
      most_unrolled != 0 ? without_loops(*unprepared_steady_, most_unrolled, *optimizer_) : unprepared_steady_;
  if (straight == nullptr) throw Illegal("its loops cannot be unrolled within that size");
  const auto [middle, range] = simplified(region_, *straight, *row_axis, Assume::Everything, *optimizer_);
  if (!ignores(range, axis)) throw Illegal("its middle rows differ from one column to the next");
  together = prepared(*middle, {});
  shorten(*together);
  unprepared_together = middle;
  together_range = range;
}

void LaneBody::prepare_transpose(unsigned rows) {
  if (local_bytes(*steady) != 0) throw Illegal("it has a local array");
  together = copy_of(*steady);
  const Variances variances(*together, grid(2, rows));
  for (Instruction* access : crossing_accesses(*together, *row_axis))
    if (isa<LoadInst>(access) && !variances.flow().is_masked(access->getParent()))
      access->setMetadata(across_rows_mark, MDNode::get(access->getContext(), {}));
}

void LaneBody::prepare_packing(unsigned interleave) {
  const std::optional<Packing> packed = pack_shared_loads(*steady, grid(interleave, 2), *optimizer_);
  if (!packed) throw Illegal("its rows share no load that can be moved ahead of the rest");
  for (Function* function : {packed->pack, packed->tile}) prepare_for_lanes(*function, lanes, *optimizer_);
  packing = packed;
}

Grid LaneBody::grid(unsigned interleave, unsigned rows, std::int64_t partial_step) const {
  Grid result{lanes, interleave, rows, SmallVector<Step>(Region::first_body_capture)};
  result.steps[axis] = square != 0 ? Step{0, lanes / square, 0} : Step{1, lanes, 0};
  if (row_axis) result.steps[*row_axis].row = 1;
  result.steps[region_axes].part = partial_step;
  return result;
}

SmallVector<Instruction*> LaneBody::crossing_accesses(Function& prepared, unsigned other_axis) const {
  Grid turned = grid(1);
  std::swap(turned.steps[other_axis], turned.steps[axis]);
  const Variances along(prepared, grid(1));
  const Variances across(prepared, turned);
  SmallVector<Instruction*> accesses;
  for (Instruction& access : instructions(prepared)) {
    if (!isa<LoadInst, StoreInst>(access)) continue;
    // A local's address has the lane in it, which would pass for a step along the other axis.
    if (along.access(access) == Access::Scattered && across.access(access) == Access::Consecutive &&
        isa<Argument>(getUnderlyingObject(getLoadStorePointerOperand(&access))))
      accesses.push_back(&access);
  }
  return accesses;
}

SmallVector<StoreInst*> LaneBody::row_stores(Function& prepared) const {
  const Variances variances(prepared, grid(1));
  SmallVector<StoreInst*> stores;
  for (Instruction& instruction : instructions(prepared)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store == nullptr || variances.access(*store) != Access::Consecutive ||
        variances.flow().is_masked(store->getParent()) ||
        variances.flow().loops().getLoopFor(store->getParent()) != nullptr)
      continue;
    if (is_capture(getUnderlyingObject(store->getPointerOperand()))) stores.push_back(store);
  }
  return stores;
}

SmallVector<StoreInst*> LaneBody::streamable_stores(Function& prepared) const {
  SmallVector<StoreInst*> stores = row_stores(prepared);
  erase_if(stores, [&](const StoreInst* store) {
    // No processor streams less than 16 bytes from a vector.
    return access_size(*store) * lanes < 16 ||
           any_of(
               instructions(prepared),
               [&](const Instruction& other) {
                 const Value* address = getLoadStorePointerOperand(&other);
                 return &other != store && address != nullptr &&
                        getUnderlyingObject(address) == getUnderlyingObject(store->getPointerOperand());
               });
  });
  return stores;
}

}  // namespace vcc::compiler
