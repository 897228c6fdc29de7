#include "compiler/transform/expose_products.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/analysis/effects.hpp"
#include "compiler/analysis/product.hpp"
#include "compiler/ir/box.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/hoist.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/transform/specialise.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned inner_axis = region_axes - 1;

// Each new iteration repeats what the body does around its regions.
bool can_repeat(Function& body) {
  return all_of(instructions(body), [&](const Instruction& instruction) {
    if (callee_name(instruction) == region_name) return true;
    return !isa<AllocaInst>(instruction) && !instruction.mayHaveSideEffects() &&
           (!instruction.mayReadFromMemory() || !may_change(body, instruction));
  });
}

// Whether all that a write may touch is one cell for each value of the last index, on any trip of any loop.
bool keeps_to_own_cells(Function& body) {
  const LoopInfo loops{DominatorTree(body)};
  Addresses addresses(loops);
  return all_of(writes_of(body), [&](const Instruction* write) {
    if (!isa<StoreInst>(write)) return false;
    const Polynomial cell = addresses.of(write->getOperand(1));
    const std::optional<Polynomial> step = addresses.step(*write, *body.getArg(inner_axis));
    if (!step || static_cast<std::uint64_t>(std::abs(step->constant().value_or(0))) < access_size(*write) ||
        cell.mentions(
            [](const Value* part) { return isa<BasicBlock>(part) || !Formulas::needs_only(part, Axes().set()); }))
      return false;
    return all_of(instructions(body), [&](const Instruction& other) {
      if (!other.mayReadOrWriteMemory() || are_apart(*write, other)) return true;
      return isa<LoadInst, StoreInst>(other) && access_size(other) == access_size(*write) &&
             addresses.of(getLoadStorePointerOperand(&other)) == cell;
    });
  });
}

// The branches that lead to a block, each with the side that does. Nothing if one depends on more than the captures.
using Way = SmallVector<std::pair<Value*, bool>>;
std::optional<Way> way_to(const BasicBlock* block, const DominatorTree& earlier, const PostDominatorTree& later) {
  Way way;
  for (const BasicBlock* above = nullptr; !block->isEntryBlock(); block = above) {
    above = earlier[block]->getIDom()->getBlock();
    if (later.dominates(block, above)) continue;
    const auto* branch = dyn_cast<BranchInst>(above->getTerminator());
    if (branch == nullptr || branch->isUnconditional() || !Formulas::needs_only(branch->getCondition(), {}))
      return std::nullopt;
    const bool on_true = later.dominates(block, branch->getSuccessor(0));
    const BasicBlock* other = branch->getSuccessor(on_true ? 1 : 0);
    if (!later.dominates(block, branch->getSuccessor(on_true ? 0 : 1)) || isPotentiallyReachable(other, block))
      return std::nullopt;
    way.emplace_back(branch->getCondition(), on_true);
  }
  return way;
}

class Exposer {
 public:
  Exposer(const Region& outer, Optimizer& optimizer)
      : outer_(outer), inner_(Region::in(outer.body())), optimizer_(optimizer) {}

  bool has_chance() {
    if (inner_.empty() || outer_.is_reduction() || outer_.traits().rank == region_axes) return false;
    Value* count = inner_.front().count(inner_axis);
    const auto is_alike = [&](const Region& inner) {
      return !inner.is_reduction() && inner.traits().rank == 1 && inner.count(inner_axis) == count;
    };
    if (!all_of(inner_, is_alike) || !can_repeat(outer_.body()) || !find_ways()) return false;
    const LoopInfo loops{DominatorTree(outer_.body())};
    runs_once_ = inner_.size() == 1 && loops.empty();
    if (loops.empty() && none_of(inner_, [](const Region& inner) { return has_loops(inner.body()); })) return false;
    if (Formulas::needs_only(count, {})) return true;

    // A count that is linear is largest at one end.
    const Argument* index = outer_.body().getArg(inner_axis);
    is_ragged_ = true;
    const Polynomial length = Addresses(loops).of(count);
    const std::optional<Polynomial> slope = length.step(index);
    return outer_.traits().rank == 1 && slope && slope->constant() && !length.mentions([&](const Value* part) {
      return part != index && (isa<BasicBlock>(part) || !Formulas::needs_only(part, {}));
    }) && Formulas::needs_only(count, Axes().set(inner_axis));
  }

  bool run() { return try_with(false) || (is_ragged_ && try_with(true)); }

 private:
  // The count of a region that is never reached may be any number.
  bool find_ways() {
    const DominatorTree earlier(outer_.body());
    const PostDominatorTree later(outer_.body());
    for (const Region& inner : inner_) {
      if (const std::optional<Way> way = way_to(inner.call().getParent(), earlier, later)) ways_.push_back(*way);
    }
    return ways_.size() == inner_.size() || any_of(ways_, std::mem_fn(&Way::empty));
  }

  Value* reaches_a_region(Builder& builder) const {
    Values arguments(Region::first_body_capture, nullptr);
    arguments.append(outer_.captures());
    Hoister hoister(builder, arguments);
    Value* any = builder.getFalse();
    for (const Way& way : ways_) {
      Value* all = builder.getTrue();
      for (const auto& [condition, holds] : way)
        all = builder.CreateAnd(
            builder.CreateICmpEQ(builder.CreateFreeze(hoister.hoist(condition)), builder.getInt1(holds)), all);
      any = builder.CreateOr(any, all);
    }
    return any;
  }

  // With `from_diagonal`, row i has the new indices from i on.
  bool try_with(bool from_diagonal) {
    Function& body = merged_body(from_diagonal);
    if (!runs_once_ && !keeps_to_own_cells(body)) return false;
    optimizer_.simplify(body);

    Builder builder(&outer_.call());
    auto* call = cast<CallInst>(outer_.call().clone());
    call->setArgOperand(0, &body);
    for (unsigned axis = 0; axis < region_axes; ++axis)
      call->setArgOperand(Region::first_count + axis,
                          axis < inner_axis ? outer_.count(axis + 1) : longest_row(builder, from_diagonal));
    const Region merged(builder.Insert(call));
    const bool is_product = is_legal([&] { Product(merged, optimizer_); });
    (is_product ? outer_ : merged).call().eraseFromParent();
    return is_product;
  }

  Value* longest_row(Builder& builder, bool from_diagonal) const {
    const auto end_of = [&](Value* row) {
      Values arguments{nullptr, nullptr, row, nullptr};
      arguments.append(outer_.captures());
      Value* count = Hoister(builder, arguments).hoist(inner_.front().count(inner_axis));
      return from_diagonal ? builder.CreateAdd(count, row) : count;
    };
    Value* first = end_of(builder.getInt64(0));
    Value* longest = emit_max(builder, first, end_of(builder.CreateSub(outer_.count(inner_axis), builder.getInt64(1))));
    return builder.CreateSelect(reaches_a_region(builder), longest, builder.getInt64(0));
  }

  Function& merged_body(bool from_diagonal) const {
    Function& body = *copy_of(outer_.body());
    RegionTraits traits = outer_.traits();
    ++traits.rank;
    Region::describe(body, traits);
    for (unsigned axis = 1; axis < region_axes; ++axis) body.getArg(axis)->replaceAllUsesWith(body.getArg(axis - 1));

    const std::vector<Region> regions = Region::in(body);
    BasicBlock* start = &body.getEntryBlock();
    Builder builder(BasicBlock::Create(body.getContext(), "", &body, start));
    Value* index = body.getArg(inner_axis);
    if (from_diagonal) index = builder.CreateSub(index, body.getArg(inner_axis - 1));
    Value* is_inside = builder.getTrue();
    if (is_ragged_) {
      Value* count = Hoister(builder, parameters_of(body)).hoist(regions.front().count(inner_axis));
      is_inside = builder.CreateICmpSLT(index, count);
      is_inside = builder.CreateAnd(builder.CreateIsNotNeg(index), is_inside);
    }
    BasicBlock* outside = BasicBlock::Create(body.getContext(), "", &body);
    builder.CreateCondBr(is_inside, start, outside);
    Builder(outside).CreateRetVoid();

    for (const Region& region : regions) {
      Function* iteration = copy_of(region.body());
      serialise_regions(*iteration);
      Values arguments{builder.getInt64(0), builder.getInt64(0), index, region.total()};
      arguments.append(region.captures());
      Builder(&region.call()).CreateCall(iteration, arguments);
      region.call().eraseFromParent();
    }
    inline_bodies(body);
    optimizer_.run(body, "sroa,early-cse");
    return body;
  }

  Region outer_;
  std::vector<Region> inner_;
  std::vector<Way> ways_;
  Optimizer& optimizer_;
  bool runs_once_ = false;
  bool is_ragged_ = false;
};

}  // namespace

std::vector<std::string> expose_products(Function& entry, Optimizer& optimizer) {
  std::vector<std::string> locations;
  bool has_tried = false;
  for (const Region& outer : Region::in(entry)) {
    Function& body = outer.body();
    Exposer exposer(outer, optimizer);
    if (!exposer.has_chance()) continue;
    has_tried = true;
    if (exposer.run())
      for (const Region& inner : Region::in(body)) locations.push_back(inner.traits().location);
  }
  if (has_tried) {
    optimizer.run(*entry.getParent(), "globaldce");
    simplify_kernel(entry, optimizer);
  }
  return locations;
}

}  // namespace vcc::compiler
