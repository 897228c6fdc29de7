#include "compiler/schedule/cost.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>
#include <map>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/costs.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/lane_builtins.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/transform/strip_mine_loops.hpp"
#include "compiler/widen/access_plan.hpp"
#include "compiler/widen/converge.hpp"
#include "compiler/widen/private_memory.hpp"
#include "compiler/widen/wide_memory.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// How often each block runs in one iteration.
DenseMap<const BasicBlock*, double> frequencies(Analyses& analyses) {
  DenseMap<const BasicBlock*, double> frequency;
  for (const DomTreeNode* node : depth_first(analyses.dominators.getRootNode())) {
    const BasicBlock* block = node->getBlock();
    const DomTreeNode* above = node->getIDom();
    while (above != nullptr && analyses.loops.getLoopFor(above->getBlock()) != nullptr &&
           !analyses.loops.getLoopFor(above->getBlock())->contains(block))
      above = above->getIDom();
    double runs = above != nullptr ? frequency[above->getBlock()] : 1;
    // A loop that was split counts as the one that it was, with all its trips in the inner part.
    const Loop* loop = analyses.loops.getLoopFor(block);
    if (analyses.loops.isLoopHeader(block) && takes_turns(*loop)) {
      runs *= typical_turns;
    } else if (analyses.loops.isLoopHeader(block) && !walks_strips(*loop)) {
      if (any_of(*block, [](const Instruction& call) { return lane_builtin(call) == LaneBuiltin::Greatest; }))
        runs *= typical_turns;
      const bool was_split = !loop->isOutermost() && walks_strips(*loop->getParentLoop());
      const unsigned most = was_split ? 0 : analyses.evolution.getSmallConstantMaxTripCount(loop);
      runs *= most != 0 ? std::min<double>(most, typical_trips) : typical_trips;
    }
    frequency[block] = is_rare(*block) ? 0 : runs;
  }
  return frequency;
}

bool only_makes_addresses(const Instruction& instruction, unsigned depth = 0) {
  return isa<BinaryOperator, CastInst>(instruction) && depth < 4 &&
         all_of(
             instruction.users(),
             [&](const User* user) {
               return isa<GetElementPtrInst>(user) || only_makes_addresses(*cast<Instruction>(user), depth + 1);
             });
}

bool is_summed_in_order(const PHINode& carried) {
  return carried.getType()->isFloatingPointTy() && any_of(carried.users(), [](const User* user) {
           return isa<BinaryOperator, CallInst>(user) && isa<FPMathOperator>(user) &&
                  !cast<Instruction>(user)->hasAllowReassoc();
         });
}

// A quotient or remainder by a power of two is made of shifts.
bool is_long_division(const Instruction& instruction) {
  using namespace PatternMatch;
  return instruction.isIntDivRem() && element_bytes(instruction) == 8 &&
         !match(instruction.getOperand(1), m_CombineOr(m_Power2(), m_NegatedPower2()));
}

// Whether LLVM's loop vectorizer is likely to take this loop.
bool streams_through_memory(const Loop& loop, ScalarEvolution& evolution, Addresses& addresses) {
  if (!loop.isInnermost() || loop.getExitingBlock() == nullptr ||
      isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop)))
    return false;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      if (auto* carried = dyn_cast<PHINode>(&instruction);
          carried != nullptr && block == loop.getHeader() && is_summed_in_order(*carried))
        return false;
      Value* address = getLoadStorePointerOperand(&instruction);
      if (address == nullptr && instruction.mayReadOrWriteMemory()) return false;
      if (address == nullptr || (isa<LoadInst>(instruction) && loop.isLoopInvariant(address))) continue;
      if (!addresses.is_consecutive(instruction, loop)) return false;
    }
  }
  return true;
}

// What is slow in lanes, and what the user can do about it.
struct Obstacle {
  const char* what;
  const char* remedy;
};

constexpr Obstacle atomics{"an atomic runs lane by lane", "use a reduction, or add into a local first"};
constexpr Obstacle long_divisions{"a 64-bit division runs lane by lane",
                                  "divide 32-bit integers, or give the loop an index for each axis"};
constexpr Obstacle block_operations{"a large copy or fill runs lane by lane",
                                    "make the local smaller, or write a loop over the cells that are used"};
constexpr Obstacle wide_numbers{"an operation on a number of over 64 bits runs lane by lane", "use a narrower type"};
constexpr Obstacle other_operations{"an operation with no vector form runs lane by lane", "move it out of the loop"};
constexpr Obstacle gathers{"loads of cells that are not adjacent need a gather",
                           "lay the data out so that the loop's last index walks along it"};
constexpr Obstacle scatters{"stores to cells that are not adjacent need a scatter", gathers.remedy};
constexpr Obstacle local_gathers{"each lane is at its own place in a local array, which needs a gather or a scatter",
                                 "index the array by a counter that all iterations share"};

const Obstacle& obstacle_in(const Instruction& per_lane) {
  if (per_lane.isAtomic()) return atomics;
  if (isa<MemIntrinsic>(per_lane)) return block_operations;
  return any_of(per_lane.operands(),
                [](const Value* operand) { return operand->getType()->getScalarSizeInBits() > 64; })
             ? wide_numbers
             : other_operations;
}

class Estimator {
 public:
  Estimator(Function& prepared, const Grid& grid, const Machine& machine)
      : variances_(prepared, grid), plan_(prepared, variances_, grid.lanes, machine), grid_(grid), machine_(machine) {}

  void add(const Instruction& instruction, double frequency) {
    if (plan_.is_unused(instruction)) return;
    if (isa<PHINode>(instruction) && variances_.flow().loops().isLoopHeader(instruction.getParent())) {
      estimate_.has_loop |= frequency >= 1;
      estimate_.has_divergent_loop |=
          frequency >= 1 &&
          variances_.flow().level(variances_.flow().loops().getLoopFor(instruction.getParent())).divergent;
      // A split loop keeps each value in one register, though both its parts have a phi for it.
      const bool is_repeat = walks_strips(*variances_.flow().loops().getLoopFor(instruction.getParent()));
      if (variances_.of(&instruction).varying && frequency >= 1 && !is_repeat) {
        estimate_.carried += registers(instruction);
        if (variances_.flow().loops().getLoopFor(instruction.getParent())->isInnermost())
          estimate_.carried_innermost += registers(instruction);
      }
    }
    hot_ = frequency >= 1;
    estimate_.has_converged_walk |= lane_builtin(instruction) == LaneBuiltin::Greatest;
    const bool in_lanes = variances_.of(&instruction).varying && !instruction.isTerminator();
    (hot_ ? estimate_.instructions : estimate_.rare_instructions) += in_lanes ? 1 : 0;
    const double share = frequency * (in_lanes ? vector_cost(instruction) : cost_of(instruction)) *
                         copies(instruction) / (grid_.lanes * grid_.copies());
    estimate_.cost += share;
    if (isa<LoadInst>(instruction)) estimate_.load_cost += share;
    if (std::exchange(by_lane_, false)) cost_by_lane_ += share;
    if (const Obstacle* obstacle = std::exchange(obstacle_, nullptr); obstacle != nullptr && hot_)
      remark(instruction, *obstacle, share);
  }

  Estimate take() {
    estimate_.has_per_lane_code = cost_by_lane_ > estimate_.cost / 10;
    double highest = 0;
    for (const auto& [what, remark] : remarks_) {
      estimate_.remarks.push_back(remark.places.empty() ? what : cat(what, " (", join(remark.places, ", "), ')'));
      if (remark.cost < highest) continue;
      highest = remark.cost;
      estimate_.worst = cat(estimate_.remarks.back(), ": ", remark.remedy);
    }
    return std::move(estimate_);
  }

 private:
  unsigned registers(const Instruction& instruction) const {
    return std::max(1U, element_bytes(instruction) * grid_.lanes / machine_.vector_bytes);
  }

  // A scalar that steps along the lanes is not computed again for each part, which lies a constant further on.
  unsigned copies(const Instruction& instruction) const {
    const Variance variance = variances_.of(&instruction);
    return (variance.by_part && variance.stride == 0 ? grid_.interleave : 1) * (variance.by_row ? grid_.rows : 1);
  }

  void remark(const Instruction& instruction, const Obstacle& obstacle, double cost) {
    Remark& remark = remarks_[obstacle.what];
    remark.remedy = obstacle.remedy;
    remark.cost += cost;
    const std::string place = location_text(instruction);
    if (!place.empty() && !is_contained(remark.places, place)) remark.places.push_back(place);
    estimate_.slow_places.insert(place);
  }

  double vector_cost(const Instruction& instruction) {
    if (isa<PHINode>(instruction))
      return variances_.flow().mixes_lanes(instruction.getParent()) ? registers(instruction) : 0;
    if (is_ticket(&instruction, variances_)) return cost_of(instruction) + cost::compression;
    if (is_per_lane(instruction) || is_long_division(instruction)) {
      by_lane_ = true;
      obstacle_ = is_per_lane(instruction) ? &obstacle_in(instruction) : &long_divisions;
      return grid_.lanes * (cost_of(instruction) + cost::lane_move * instruction.getNumOperands());
    }
    return isa<LoadInst, StoreInst>(instruction) ? access_cost(instruction)
                                                 : cost_of(instruction) * registers(instruction);
  }

  double access_cost(const Instruction& access) {
    const bool is_local = access.hasMetadata(always_valid_mark) || access.hasMetadata(whole_row_mark);
    const bool maskable = is_local || machine_.can_mask(element_bytes(access));
    estimate_.masks_are_cheap &= maskable || !hot_;
    if (access.hasMetadata(across_rows_mark)) return registers(access) * (cost::transposed_load + Log2_32(grid_.rows));
    if (const AccessGroup* group = plan_.group_of(&access)) return group->leader == &access ? group_cost(*group) : 0;
    const bool masked = variances_.flow().is_masked(access.getParent()) && !can_write_back(access, variances_);
    if (masked && !maskable) return cost::lane_move * grid_.lanes;
    return registers(access) *
           (variances_.access(access) == Access::Consecutive ? cost::simple : cost::reversed_access);
  }

  double group_cost(const AccessGroup& group) {
    if (!group.is_slow()) return group.cost;
    const bool is_native = machine_.has(Feature::Gather) && group.word >= 4;
    estimate_.has_gather |= hot_;
    by_lane_ = !is_native;
    estimate_.masks_are_cheap &= is_native || !hot_;
    obstacle_ = group.leader->hasMetadata(whole_row_mark) ? &local_gathers : group.loads() ? &gathers : &scatters;
    return group.cost;
  }

  Variances variances_;
  AccessPlan plan_;
  const Grid& grid_;
  const Machine& machine_;
  Estimate estimate_;
  struct Remark {
    const char* remedy = nullptr;
    std::vector<std::string> places;
    double cost = 0;
  };
  std::map<std::string, Remark> remarks_;
  double cost_by_lane_ = 0;

  // Of the instruction at hand.
  const Obstacle* obstacle_ = nullptr;
  bool by_lane_ = false;
  bool hot_ = true;
};

}  // namespace

unsigned typical_element_bytes(Function& prepared, const Variances& variances) {
  Analyses analyses(prepared);
  const auto frequency = frequencies(analyses);
  std::map<unsigned, double, std::greater<>> work;
  double total = 0;
  for (const Instruction& instruction : instructions(prepared)) {
    if (!variances.of(&instruction).varying || element_bytes(instruction) == 0 || isa<PHINode>(instruction) ||
        only_makes_addresses(instruction))
      continue;
    work[element_bytes(instruction)] += frequency.lookup(instruction.getParent());
    total += frequency.lookup(instruction.getParent());
  }
  // Wider elements than this take several registers each, which a few of them can afford.
  double wider = 0;
  for (const auto& [bytes, share] : work) {
    wider += share;
    if (wider >= total / 3) return bit_ceil(bytes);
  }
  return 4;
}

Estimate estimate_in_lanes(Function& prepared, const Grid& grid, const Machine& machine) {
  Analyses analyses(prepared);
  const auto frequency = frequencies(analyses);
  Estimator estimator(prepared, grid, machine);
  for (const Instruction& instruction : instructions(prepared))
    estimator.add(instruction, frequency.lookup(instruction.getParent()));
  return estimator.take();
}

Estimate estimate_steady_state(const LaneBody& body, const Schedule& schedule, const Machine& machine) {
  // What counts here is only that each part has a `partial` of its own.
  const Grid grid = body.grid(schedule.interleave, schedule.rows, 1);
  if (schedule.pack != 0) {
    Estimate tile = estimate_in_lanes(*body.packing->tile, grid, machine);
    const Grid packing = body.grid(schedule.pack_interleave, 1, 1);
    tile.cost += estimate_in_lanes(*body.packing->pack, packing, machine).cost / typical_trips;
    return tile;
  }
  Function& built = schedule.form == Form::Stencil || schedule.form == Form::Transpose ? *body.together : *body.steady;
  Estimate estimate = estimate_in_lanes(built, grid, machine);
  if (schedule.square != 0) estimate.cost *= square_coherence;
  if (schedule.form == Form::Stencil)
    estimate.cost -=
        estimate.load_cost * share_of_repeated_loads(*body.unprepared_together, schedule.row_axis, schedule.rows);
  return estimate;
}

std::vector<std::string> masked_gathers(Function& prepared, const Grid& grid, const Machine& machine) {
  const Variances variances(prepared, grid);
  const AccessPlan plan(prepared, variances, grid.lanes, machine);
  std::vector<std::string> places;
  for (const Instruction& access : instructions(prepared))
    if (const AccessGroup* group = plan.group_of(&access); group != nullptr && group->is_slow() && group->masked)
      places.push_back(location_text(access));
  return places;
}

double scalar_cost(Function& body, const Machine& machine, function_ref<double(CallInst&)> region_cost) {
  Analyses analyses(body);
  const auto frequency = frequencies(analyses);
  Addresses addresses(analyses.loops);
  double total = 0;
  for (BasicBlock& block : body) {
    const Loop* loop = analyses.loops.getLoopFor(&block);
    double runs = frequency.lookup(&block);
    // Half of the full width, because each such loop also has its set-up, its remainder and perhaps a reduction.
    if (loop != nullptr && streams_through_memory(*loop, analyses.evolution, addresses))
      runs /= machine.vector_bytes / 8.0;
    for (Instruction& instruction : block)
      total += runs * (callee_name(instruction) == region_name ? region_cost(cast<CallInst>(instruction))
                                                               : cost_of(instruction));
  }
  return total;
}

}  // namespace vcc::compiler
