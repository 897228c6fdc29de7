#include "compiler/transform/parallelise.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/analysis/dependence.hpp"
#include "compiler/analysis/sum_chain.hpp"
#include "compiler/analysis/updates.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/transform/drop_entry_tests.hpp"
#include "compiler/transform/exact_indices.hpp"
#include "compiler/transform/guard_loop.hpp"
#include "compiler/transform/loop_to_region.hpp"
#include "compiler/transform/merge_counters.hpp"
#include "compiler/transform/segments.hpp"
#include "compiler/transform/specialise.hpp"
#include "compiler/transform/split_values.hpp"
#include "compiler/transform/summed_arrays.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// A loop this short is better unrolled.
constexpr std::int64_t most_unrolled_trips = 16;

constexpr const char* normal_form = "loop-simplify,lcssa";

struct Context {
  const edf::Signature& signature;
  bool disjoint_tensors;
  bool has_few_threads;
  Optimizer& optimizer;
  PlainLoopFates fates = {};
  bool has_changed = false;
};

std::string location_of(const Loop& loop) {
  return loop.getLoopLatch() != nullptr ? location_text(*loop.getLoopLatch()->getTerminator()) : "";
}

bool holds_regions(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& instruction) { return callee_name(instruction) == region_name; });
  });
}

// A loop that is to become a region, with the loops inside it that are too.
class Nest {
 public:
  Nest(Prover& prover, Context& context) : prover_(prover), context_(context) {}

  // `indices` counts those of the parallel loops around it. False if this loop stays in order.
  bool plan(Loop& loop, unsigned indices) {
    const std::size_t assumed = prover_.assumptions().size();
    try {
      decide(loop, indices);
    } catch (const Illegal& illegal) {
      prover_.keep_assumptions(assumed);
      context_.fates.in_order.try_emplace(location_of(loop), illegal.what());
      return false;
    }
    plan_inside(loop, indices + 1);
    return true;
  }

  void build() {
    Loop& outermost = *chosen_.front().loop;
    SmallVector<BasicBlock*> headers;
    for (const Choice& choice : chosen_) headers.push_back(choice.loop->getHeader());
    const ExactIndices indices(outermost.getBlocks(), headers, prover_);
    note_fates();

    Trips trips;
    std::vector<ParallelLoop> loops;
    loops.reserve(chosen_.size());
    Analyses& analyses = prover_.values().analyses_of(*outermost.getHeader()->getParent());
    for (Choice& choice : chosen_) loops.push_back(prepare(choice, analyses.evolution, trips));
    const std::optional<Chunks> chunks = guard(loops.front().count, analyses, trips);

    indices.rewrite(trips);
    for (StoreInst* store : chosen_.front().independence.counts) make_atomic(*store);
    for (const auto& [choice, loop] : zip(reverse(chosen_), reverse(loops))) {
      if (PHINode* trip = trips.existing(loop.header))
        loop.counters.emplace_back(trip, ConstantInt::get(trip->getType(), 1));
      const Region region(&loop_to_region(loop));
      if (choice.pivot != nullptr) run_in_segments(region, choice.pivot);
      if (!choice.independence.summed.empty()) chunks->share_out(region);
    }
  }

 private:
  struct Choice {
    Loop* loop;
    TripLimit limit;
    Carried carried;
    Independence independence;
    Value* pivot = nullptr;
  };

  void note_fates() {
    for (const Choice& choice : chosen_) {
      std::string test = &choice == &chosen_.front() ? describe_guard(prover_.assumptions(), guards_) : "";
      if (!choice.independence.summed.empty())
        test += cat(test.empty() ? "" : ", or ", "the array that it adds to is large beside its work");
      context_.fates.parallel.try_emplace(location_of(*choice.loop), test);
    }
  }

  std::optional<Chunks> guard(Value* count, Analyses& analyses, Trips& trips) {
    const std::vector<SummedArray>& summed = chosen_.front().independence.summed;
    if (prover_.assumptions().empty() && guards_.empty() && summed.empty()) return std::nullopt;
    // The other tests seldom fail.
    BasicBlock& chooser = *keep_copy_in_order(*chosen_.front().loop, analyses, summed.empty() && guards_.small.empty());
    std::optional<Chunks> chunks;
    if (Builder builder(chooser.getTerminator()); !summed.empty())
      cast<BranchInst>(chooser.getTerminator())
          ->setCondition(chunks.emplace(builder, summed, count, prover_.values(), trips, context_.signature).pay());
    emit_guard(chooser, prover_.assumptions(), guards_, prover_.values(), trips, context_.signature);
    return chunks;
  }

  void plan_inside(const Loop& loop, unsigned indices) {
    for (Loop* inner : loop)
      if (!plan(*inner, indices)) plan_inside(*inner, indices);
  }

  static void check_exits(const Loop& loop) {
    refuse_unless(loop.isLoopSimplifyForm() && loop.isLoopExiting(loop.getLoopLatch()) &&
                      isa<BranchInst>(loop.getLoopLatch()->getTerminator()),
                  "its count is not known when it starts");
    SmallVector<Loop::Edge> exits;
    loop.getExitEdges(exits);
    for (const auto& [from, to] : exits) {
      refuse_unless(from == loop.getLoopLatch() || only_fails(to), "it may end early");
      refuse_unless(from != loop.getLoopLatch() || to->getSinglePredecessor() == from, "it may end early");
    }
  }

  void decide(Loop& loop, unsigned indices) {
    check_exits(loop);
    std::optional<TripLimit> limit = prover_.limit_of(loop, false);
    if (!limit) limit = prover_.limit_of(loop, true);
    refuse_unless(limit.has_value(), "its count is not known when it starts");
    Carried carried(loop, prover_.values().analyses_of(*loop.getHeader()->getParent()).evolution);
    const bool is_short = limit->room.constant() && *limit->room.constant() / limit->stride < most_unrolled_trips;
    refuse_unless(!is_short || (indices == 0 && (!loop.isInnermost() || holds_regions(loop))), "it is short");
    // The lanes go across the iterations around it, which then share its loads.
    const bool reduces = !carried.reductions.empty();
    refuse_unless(!reduces || indices < 2, "the loops around it have the lanes");

    const Remedies remedies{indices == 0, indices == 0 && context_.has_few_threads, !reduces};
    Independence independence(loop, prover_, context_.disjoint_tensors, remedies);
    refuse_unless(independence.touches_tensors || (reduces && indices == 0), "it touches only local variables");
    // With many threads, a few long columns have to be shared among them.
    refuse_unless(!reduces || indices == 0 || !independence.strides_far || !context_.has_few_threads,
                  "the loop around it has the lanes");
    guards_.add(independence.guards);
    chosen_.push_back({&loop, *limit, std::move(carried), std::move(independence)});
  }

  ParallelLoop prepare(Choice& choice, ScalarEvolution& evolution, Trips& trips) {
    Instruction* before = choice.loop->getLoopPreheader()->getTerminator();
    Builder builder(before);
    const auto& [room, stride] = choice.limit;
    Value* count = builder.CreateSDiv(emit_formula(builder, room + stride, prover_.values(), trips),
                                      builder.getInt64(static_cast<std::uint64_t>(stride)));
    ParallelLoop loop{choice.loop->getHeader(),
                      count,
                      {},
                      std::move(choice.carried.reductions),
                      SmallVector<AllocaInst*>(choice.independence.locals.getArrayRef())};
    if (choice.independence.pivot)
      choice.pivot = builder.CreateFreeze(emit_formula(builder, *choice.independence.pivot, prover_.values(), trips));
    SCEVExpander expander(evolution, "step");
    expander.disableCanonicalMode();
    for (PHINode* counter : choice.carried.counters)
      loop.counters.emplace_back(counter, expander.expandCodeFor(counter_step(*counter, evolution), nullptr, before));
    return loop;
  }

  Prover& prover_;
  Context& context_;
  std::vector<Choice> chosen_;  // each before those inside it
  MemoryGuards guards_;
};

// The calling convention packs a small struct into a vector or a wide integer, which hides its sums and extremes.
bool carries_packed_value(Function& function) {
  const LoopInfo loops{DominatorTree(function)};
  return any_of(loops.getLoopsInPreorder(), [](const Loop* loop) {
    return any_of(loop->getHeader()->phis(), [](const PHINode& phi) {
      return phi.getType()->isVectorTy() ||
             (phi.getType()->isIntegerTy(64) && any_of(phi.users(), [](const User* user) {
                return isa<LShrOperator>(user) && isa<ConstantInt>(user->getOperand(1)) &&
                       cast<ConstantInt>(user->getOperand(1))->equalsInt(32);
              }));
    });
  });
}

// Builds the first nest that there is among the loops that are not `settled`.
bool build_next_nest(Function& function, unsigned indices, SmallPtrSetImpl<const BasicBlock*>& settled,
                     Context& context) {
  Prover prover(function);
  const LoopInfo& loops = prover.values().analyses_of(function).loops;
  if (has_other_cycles(function, loops)) return false;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (is_copy_in_order(*loop) || !settled.insert(loop->getHeader()).second) continue;
    // A guard needs a copy of the loop, and lanes that disagreed on it would run both.
    prover.set_nest(indices == 0 && !holds_regions(*loop) ? loop : nullptr);
    Nest nest(prover, context);
    if (!nest.plan(*loop, indices)) continue;
    settled.erase(loop->getHeader());
    nest.build();
    return true;
  }
  return false;
}

void parallelise_in(Function& function, unsigned indices, Context& context) {
  SmallVector<Function*> bodies;
  for (const Region& region : Region::in(function)) bodies.push_back(&region.body());
  merge_counters(function);
  if (indices != 0) context.has_changed |= make_indices_exact(function);
  SmallPtrSet<const BasicBlock*, 16> settled;
  while (build_next_nest(function, indices, settled, context)) {
    context.has_changed = true;
    context.optimizer.run(function, normal_form);
  }
  for (Function* body : bodies)
    if (const std::optional<Region> region = region_of(*body))
      parallelise_in(*body, indices + region->traits().rank, context);
}

}  // namespace

PlainLoopFates parallelise_loops(Function& entry, const edf::Signature& signature, bool disjoint_tensors,
                                 bool has_few_threads, Optimizer& optimizer) {
  if (carries_packed_value(entry)) {
    split_small_values(entry, optimizer);
    optimizer.simplify(entry);
  }
  optimizer.run(*entry.getParent(), cat("function(", normal_form, ')'));
  Context context{signature, disjoint_tensors, has_few_threads, optimizer};
  // The loops of one of vcc's algorithms, such as a scan, all have the place of its call.
  std::vector<std::string> shared_places;
  for (const Region& region : Region::in(entry)) shared_places.push_back(region.traits().location);
  parallelise_in(entry, 0, context);
  for (const std::string& place : shared_places) {
    context.fates.parallel.erase(place);
    context.fates.in_order.erase(place);
  }
  if (context.has_changed) {
    simplify_kernel(entry, optimizer);
    drop_entry_tests(entry, optimizer);
    simplify_kernel(entry, optimizer);
  } else {
    optimizer.run(*entry.getParent(), "function(instsimplify,simplifycfg)");
  }
  return context.fates;
}

}  // namespace vcc::compiler
