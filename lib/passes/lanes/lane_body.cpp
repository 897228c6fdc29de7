#include "passes/lanes/lane_body.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <set>

#include "passes/builtins.hpp"
#include "passes/lanes/interior.hpp"
#include "passes/lanes/prepare.hpp"
#include "passes/lanes/stencil.hpp"
#include "passes/sizes.hpp"
#include "support/text.hpp"

namespace vcc::lanes {

using namespace llvm;
using passes::copy_of;
using passes::Region;
using passes::region_axes;

namespace {

constexpr std::uint64_t largest_reduced_value = 256;
constexpr unsigned most_lanes = 64;
constexpr double least_stencil_share = 0.25;
constexpr unsigned largest_stencil = 200;  // in instructions
constexpr unsigned largest_transpose = 32;

// Whether it is computed from an extent. Those are the only argument slots that have a range.
bool is_size(Value* value, unsigned depth = 0) {
  if (depth > 6) return false;
  if (auto* parameter = dyn_cast<Argument>(value)) {
    const auto region = passes::region_of(*parameter->getParent());
    return region && passes::is_capture(parameter) && is_size(region->operand_for(*parameter), depth + 1);
  }
  if (passes::argument_slot(*value)) return cast<Instruction>(value)->hasMetadata(LLVMContext::MD_range);
  return isa<BinaryOperator, CastInst>(value) &&
         any_of(cast<User>(value)->operands(), [&](Value* operand) { return is_size(operand, depth + 1); });
}

SmallVector<Role> roles_of(const Region& region, unsigned axis) {
  SmallVector<Role> roles(Region::first_body_capture, Role::Other);
  for (Value* capture : region.captures())
    roles.push_back(capture == region.count(axis) ? Role::RowLength : is_size(capture) ? Role::Size : Role::Other);
  return roles;
}

bool accesses_bytes(const Function& body) {
  return any_of(instructions(body), [](const Instruction& access) {
    return isa<LoadInst, StoreInst>(access) && getLoadStoreType(&access)->isIntegerTy(8);
  });
}

class Maker {
 public:
  Maker(const Region& region, const Hardware& hardware, passes::Optimizer& optimizer, std::string& obstacle)
      : region_(region), traits_(region.traits()), hardware_(hardware), optimizer_(optimizer), obstacle_(obstacle) {}

  std::optional<LaneBody> make(const SplitBody& scalar, unsigned axis, bool may_tile) {
    if (traits_.total_size > largest_reduced_value) {
      obstacle_ = "the value that it reduces is too large";
      return std::nullopt;
    }
    body_.axis = axis;
    body_.scalar = scalar;
    Function* unclamped = simplified(*scalar.function, axis, Assume::Addresses, body_.masked_range);
    body_.unprepared_interior = simplified(*unclamped, axis, Assume::Everything, body_.interior_range);
    if (region_.merge() != nullptr)
      body_.fields = fields_of(*body_.unprepared_interior->getArg(region_axes), traits_.total_size);

    // The width follows from the types, which a first preparation at the likeliest width shows.
    if (!prepare_interior(hardware_.vector_bytes / 4)) return std::nullopt;
    unsigned lanes = std::min(
        hardware_.vector_bytes / typical_element_bytes(*body_.interior, Shapes(*body_.interior, body_.grid(1))),
        most_lanes);
    // A masked access of 8 bytes needs its mask padded with zeros, and LLVM 22 drops the padding if it spills that
    // mask.
    if (hardware_.can_mask(1) && accesses_bytes(*unclamped)) lanes = std::max(lanes, 16U);
    if (lanes != body_.lanes && !prepare_interior(lanes)) return std::nullopt;
    body_.profile = measure(body_.grid(1));
    if (body_.profile.has_gather && !body_.profile.has_loop) find_crossing_axis();
    if (may_tile && !body_.profile.has_divergent_loop) choose_row_axis();

    if (region_.merge() != nullptr) {
      body_.merge = prepared(*region_.merge(), {0, 1});
      if (body_.merge == nullptr) return std::nullopt;
    }
    if (body_.profile.masks_are_cheap && hardware_.can_mask(8))
      body_.masked = body_.interior_range != nullptr ? prepared(*unclamped, {region_axes}) : body_.interior;
    return body_;
  }

 private:
  Function* simplified(Function& original, unsigned axis, Assume what, Function*& range) {
    Function* copy = copy_of(original);
    SmallVector<Role> roles = roles_of(region_, axis);
    roles.resize(copy->arg_size(), Role::Other);
    range = assume_interior(*copy, axis, roles, what);
    if (range == nullptr) return &original;
    optimizer_.simplify(*copy);
    optimizer_.run(*range, "early-cse,instsimplify,adce");
    return copy;
  }

  Function* prepared(Function& original, ArrayRef<unsigned> reduced_pointers) {
    Function* copy = copy_of(original);
    if (!body_.fields.empty()) {
      for (const unsigned position : reduced_pointers)
        spread_over_lanes(*copy->getArg(position), body_.fields, traits_.total_alignment, body_.lanes);
      optimizer_.run(*copy, "sroa,early-cse,instsimplify,adce");
    }
    obstacle_ = prepare_for_lanes(*copy, body_.lanes, optimizer_);
    return obstacle_.empty() ? copy : nullptr;
  }

  bool prepare_interior(unsigned lanes) {
    body_.lanes = lanes;
    body_.interior = prepared(*body_.unprepared_interior, {region_axes});
    return body_.interior != nullptr;
  }

  Profile measure(const Grid& grid) const {
    return profile_in_lanes(*body_.interior, Shapes(*body_.interior, grid), grid, hardware_);
  }

  // The accesses to tensors that are strided along the lanes, and consecutive along `axis`.
  SmallVector<Instruction*> crossing_accesses(Function& function, unsigned axis) const {
    Grid turned = body_.grid(1);
    std::swap(turned.steps[axis], turned.steps[body_.axis]);
    const Shapes along(function, body_.grid(1));
    const Shapes across(function, turned);
    SmallVector<Instruction*> accesses;
    for (Instruction& access : instructions(function)) {
      if (!isa<LoadInst, StoreInst>(access)) continue;
      // A local's address has the lane in it, which would pass for a step along `axis`.
      if (along.access(access) == Access::Gather && across.access(access) == Access::Consecutive &&
          isa<Argument>(getUnderlyingObject(getLoadStorePointerOperand(&access))))
        accesses.push_back(&access);
    }
    return accesses;
  }

  void find_crossing_axis() {
    for (unsigned axis = region_axes - traits_.rank; axis < region_axes; ++axis)
      if (!crossing_accesses(*body_.interior, axis).empty()) body_.crossing_axis = axis;
  }

  bool try_transpose(unsigned axis) {
    const unsigned rows = std::min(body_.lanes, transposed_side);
    const auto count = run_length(region_, body_.scalar, axis);
    if (body_.profile.instructions > largest_transpose || passes::local_bytes(*body_.interior) != 0 ||
        (count && *count < rows))
      return false;
    Function* marked = copy_of(*body_.interior);
    body_.row_axis = axis;
    const Grid grid = body_.grid(2, rows);
    const Shapes shapes(*marked, grid);
    for (Instruction* access : crossing_accesses(*marked, axis))
      if (isa<LoadInst>(access) && !shapes.flow().is_masked(access->getParent()))
        access->setMetadata(across_rows_mark, MDNode::get(access->getContext(), {}));
    Profile profile = profile_in_lanes(*marked, shapes, grid, hardware_);
    if (profile.has_gather || profile.has_per_lane_code) return false;
    // The edges still gather.
    profile.masks_are_cheap = body_.profile.masks_are_cheap;
    body_.profile = profile;
    body_.together = marked;
    body_.transposed_rows = rows;
    return true;
  }

  bool try_stencil(unsigned axis) {
    Function* straight = body_.unprepared_interior;
    if (body_.profile.has_loop) straight = without_loops(*straight, largest_stencil, optimizer_);
    if (straight == nullptr || body_.profile.instructions > largest_stencil) return false;
    Function* range = nullptr;
    Function* middle = simplified(*straight, axis, Assume::Everything, range);
    if ((range != nullptr && !range->getArg(body_.axis)->use_empty()) ||
        share_of_repeated_loads(*middle, axis, optimizer_) < least_stencil_share)
      return false;
    body_.together = prepared(*middle, {});
    body_.together_range = range;
    return body_.together != nullptr;
  }

  void choose_row_axis() {
    SmallVector<unsigned> axes;
    for (unsigned axis = region_axes; axis-- > region_axes - traits_.rank;) {
      const auto ignores_axis = [&](const Function* range) {
        return range == nullptr || range->getArg(axis)->use_empty();
      };
      if (axis != body_.axis && ignores_axis(body_.masked_range) && ignores_axis(body_.interior_range))
        axes.push_back(axis);
    }
    std::optional<unsigned> best;
    for (const unsigned axis : axes) {
      if (!body_.profile.has_loop) break;
      body_.row_axis = axis;
      const Profile tiled = measure(body_.grid(2, 2));
      if (tiled.shared_loads == 0 || tiled.has_divergent_loop || tiled.cost >= body_.profile.cost) continue;
      body_.profile = tiled;
      best = axis;
    }
    for (const unsigned axis : axes)
      if (!best && (body_.profile.has_gather ? axis == body_.crossing_axis && try_transpose(axis) : try_stencil(axis)))
        best = axis;
    body_.row_axis = best;
  }

  const Region& region_;
  passes::RegionTraits traits_;
  const Hardware& hardware_;
  passes::Optimizer& optimizer_;
  std::string& obstacle_;
  LaneBody body_;
};

}  // namespace

Grid LaneBody::grid(unsigned parts, unsigned rows, std::int64_t partial_step) const {
  Grid result{lanes, parts, rows, SmallVector<Step>(Region::first_body_capture)};
  result.steps[axis] = {1, lanes, 0};
  if (row_axis) result.steps[*row_axis].row = 1;
  result.steps[region_axes].part = partial_step;
  return result;
}

// The profile speaks only of the usual path through the interior.
std::vector<std::string> LaneBody::remarks() const {
  std::vector<std::string> all = profile.remarks;
  std::set<std::string> places;
  for (Function* version : {interior, masked})
    if (version != nullptr)
      for (const std::string& place : masked_gathers(*version, Shapes(*version, grid(1))))
        if (none_of(all, [&](StringRef remark) { return remark.contains(place); })) places.insert(place);
  if (!places.empty())
    all.push_back(cat("the edges or a rare path need a gather or a scatter (", join(places, ", "), ')'));
  return all;
}

std::optional<std::uint64_t> run_length(const Region& region, const SplitBody& body, unsigned axis) {
  std::optional<std::int64_t> length;
  if (const auto* count = dyn_cast<ConstantInt>(region.count(axis)))
    length = std::max<std::int64_t>(count->getSExtValue(), 1);
  if (body.lengths[axis] != 0) length = std::min(body.lengths[axis], length.value_or(INT64_MAX));
  return length;
}

std::optional<LaneBody> make_lane_body(const Region& region, const SplitBody& body, unsigned axis, bool may_tile,
                                       const Hardware& hardware, passes::Optimizer& optimizer, std::string& obstacle) {
  return Maker(region, hardware, optimizer, obstacle).make(body, axis, may_tile);
}

}  // namespace vcc::lanes
