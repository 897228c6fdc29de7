#include "compiler/transform/loop_to_region.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/analysis/effects.hpp"
#include "compiler/analysis/trip_locals.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/transform/totals.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::size_t most_failing_blocks = 16;

using Blocks = SmallSetVector<BasicBlock*, 16>;

Blocks reached_from(BasicBlock* block) {
  Blocks reached;
  reached.insert(block);
  for (std::size_t i = 0; i < reached.size() && i <= most_failing_blocks; ++i)
    reached.insert_range(successors(reached[i]));
  return reached;
}

Value* counter_at(Builder& builder, Value* start, Value* step, Value* trip) {
  Value* distance = builder.CreateMul(builder.CreateTrunc(trip, step->getType()), step);
  return start->getType()->isPointerTy() ? builder.CreatePtrAdd(start, distance) : builder.CreateAdd(start, distance);
}

class LoopOutliner {
 public:
  explicit LoopOutliner(const ParallelLoop& plan)
      : plan_(plan),
        function_(*plan.header->getParent()),
        loops_(DominatorTree(function_)),
        loop_(*loops_.getLoopFor(plan.header)),
        before_(loop_.getLoopPreheader()),
        latch_(loop_.getLoopLatch()),
        totals_(plan.reductions, loop_),
        locals_(locals_of_a_trip(loop_, DominatorTree(function_))) {
    // Those now include the totals of the regions inside it.
    locals_.append(plan.locals);
    blocks_.insert_range(loop_.blocks());
    for (BasicBlock* block : loop_.blocks())
      for (BasicBlock* next : successors(block))
        if (!loop_.contains(next)) block == latch_ ? void(after_ = next) : blocks_.insert_range(reached_from(next));
  }

  CallInst& run() {
    for (const Reduction& reduction : plan_.reductions)
      for (Instruction* step : reduction.steps) step->dropPoisonGeneratingFlags();
    drop_shared_lifetimes();
    for (BasicBlock* block : blocks_)
      for (Instruction& instruction : *block) capture_operands(instruction);
    for (Value* step : make_second_range(plan_.counters)) capture(step);
    return replace_loop(write_body());
  }

 private:
  bool is_inside(const Value* value) const {
    return isa<Instruction>(value) && blocks_.contains(const_cast<BasicBlock*>(cast<Instruction>(value)->getParent()));
  }

  // A capture cannot have a marker.
  void drop_shared_lifetimes() {
    SmallPtrSet<const Value*, 4> shared;
    for (BasicBlock* block : blocks_)
      for (const Instruction& marker : *block)
        if (isa<LifetimeIntrinsic>(marker) && !is_contained(locals_, marker.getOperand(0)))
          shared.insert(marker.getOperand(0));
    for (Instruction* marker : snapshot(function_))
      if (isa<LifetimeIntrinsic>(marker) && shared.contains(marker->getOperand(0))) marker->eraseFromParent();
  }

  void capture_operands(Instruction& instruction) {
    for (Use& operand : instruction.operands()) {
      const auto* phi = dyn_cast<PHINode>(&instruction);
      if (phi == nullptr || phi->getParent() == plan_.header || blocks_.contains(phi->getIncomingBlock(operand)))
        capture(operand);
    }
  }

  void capture(Value* value) {
    if (!isa<Instruction, Argument>(value) || is_inside(value) || repeated_.contains(dyn_cast<Instruction>(value)))
      return;
    if (!must_repeat(value)) return void(captures_.insert(value));
    capture_operands(*cast<Instruction>(value));
    repeated_.insert(cast<Instruction>(value));
  }

  // Each iteration makes its own locals and their addresses. It also makes the loads that LICM has put behind the
  // loop's entry test, so that the test can go.
  bool must_repeat(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) return false;
    if (const auto known = repeats_.find(value); known != repeats_.end()) return known->second;
    const bool repeats = is_contained(locals_, value) || can_sink(*instruction) ||
                         (is_pure(*instruction) &&
                          any_of(instruction->operands(), [&](Value* operand) { return must_repeat(operand); }));
    return repeats_[value] = repeats;
  }

  bool can_sink(Instruction& load) const {
    if (!isa<LoadInst>(load) || !cast<LoadInst>(load).isSimple() || load.getParent() != before_ ||
        argument_slot(load) || before_->getSinglePredecessor() == nullptr || depends_on(plan_.count, &load) ||
        !plan_.reductions.empty())
      return false;
    const auto may_write = [&](Instruction& other) {
      if (callee_name(other) == region_name) return may_change(Region(cast<CallInst>(&other)).body(), load);
      return other.mayWriteToMemory() && !isa<LifetimeIntrinsic>(other) && !are_apart(other, load);
    };
    return accessed_local(load) == nullptr && none_of(*before_, may_write) &&
           none_of(loop_.blocks(), [&](BasicBlock* block) { return any_of(*block, may_write); });
  }

  Function& write_body() {
    Builder builder(function_.getContext());
    SmallVector<Type*> parameters(region_axes, builder.getInt64Ty());
    parameters.push_back(builder.getPtrTy());
    append_range(parameters, types_of(captures_.getArrayRef()));
    Function& body = *start_function(builder, *function_.getParent(), "body", builder.getVoidTy(), parameters);
    Value* index = body.getArg(region_axes - 1);
    Value* partial = body.getArg(region_axes);

    ValueToValueMapTy map;
    for (const auto& [number, value] : enumerate(captures_))
      map[value] = body.getArg(Region::first_body_capture + static_cast<unsigned>(number));
    for (Instruction* instruction : repeated_) {
      map[instruction] = builder.Insert(instruction->clone());
      RemapInstruction(cast<Instruction>(map[instruction]), map, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    }
    SmallVector<BasicBlock*> copies;
    for (BasicBlock* block : blocks_) map[block] = copies.emplace_back(CloneBasicBlock(block, map, "", &body));
    remapInstructionsInBlocks(copies, map);
    for (BasicBlock* copy : drop_begin(copies))
      for (PHINode& phi : copy->phis())
        phi.removeIncomingValueIf([&](unsigned way) { return phi.getIncomingBlock(way)->getParent() != &body; }, false);

    const auto copy_of = [&](Value* value) -> Value* {
      return isa<Constant>(value) ? value : static_cast<Value*>(map[value]);
    };
    const auto replace = [&](PHINode* phi, Value* value) { map[phi]->replaceAllUsesWith(value); };
    const SmallVector<PHINode*> carried(make_pointer_range(copies.front()->phis()));
    for (const auto& [phi, step] : plan_.counters)
      replace(phi, counter_at(builder, copy_of(phi->getIncomingValueForBlock(before_)), copy_of(step), index));
    for (const auto& [phi, value] : totals_.begin_trip(builder, partial, copy_of)) replace(phi, value);
    builder.CreateBr(copies.front());
    for (PHINode* phi : carried) phi->eraseFromParent();

    auto* latch = cast<BasicBlock>(map[latch_]);
    latch->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(latch);
    totals_.end_trip(builder, partial, index, copy_of);
    builder.CreateRetVoid();
    return body;
  }

  CallInst& replace_loop(Function& body) {
    Instruction& back_edge = *latch_->getTerminator();
    RegionTraits traits = totals_.traits();
    traits.location = location_text(back_edge);
    Region::describe(body, traits);

    Builder builder(before_->getTerminator());
    builder.SetCurrentDebugLocation(back_edge.getDebugLoc());
    Value* none = ConstantPointerNull::get(builder.getPtrTy());
    Value* total = plan_.reductions.empty() ? none : totals_.open(builder);
    Values operands{&body,
                    total == none ? none : totals_.write_merge(captures_.getArrayRef()),
                    total,
                    builder.getInt64(1),
                    builder.getInt64(1),
                    plan_.count};
    append_range(operands, captures_);
    CallInst& call = *builder.CreateCall(Region::declare(*function_.getParent()), operands);

    DenseMap<Value*, Value*> results;
    for (const auto& [phi, value] : totals_.close(builder, total))
      results[phi->getIncomingValueForBlock(latch_)] = value;
    for (const auto& [phi, step] : plan_.counters) {
      Value* start = phi->getIncomingValueForBlock(before_);
      results[phi] = counter_at(builder, start, step, builder.CreateSub(plan_.count, builder.getInt64(1)));
      results[phi->getIncomingValueForBlock(latch_)] = counter_at(builder, start, step, plan_.count);
    }
    for (PHINode& phi : after_->phis()) {
      Value* last = phi.getIncomingValueForBlock(latch_);
      phi.addIncoming(loop_.isLoopInvariant(last) ? last : results.at(last), before_);
    }
    plan_.header->removePredecessor(before_, true);
    before_->getTerminator()->setSuccessor(0, after_);
    EliminateUnreachableBlocks(function_, nullptr, true);
    return call;
  }

  const ParallelLoop& plan_;
  Function& function_;
  LoopInfo loops_;
  Loop& loop_;
  BasicBlock* before_;
  BasicBlock* latch_;
  BasicBlock* after_ = nullptr;
  Totals totals_;
  SmallVector<AllocaInst*> locals_;
  Blocks blocks_;  // the loop's, and those in which it fails
  SmallSetVector<Value*, 16> captures_;
  SmallSetVector<Instruction*, 8> repeated_;  // each after its operands
  DenseMap<Value*, bool> repeats_;
};

}  // namespace

bool only_fails(BasicBlock* block) {
  const Blocks reached = reached_from(block);
  return reached.size() <= most_failing_blocks && all_of(reached, [&](BasicBlock* each) {
           const bool is_in_cycle =
               any_of(successors(each), [&](BasicBlock* next) { return reached_from(next).contains(each); });
           return !is_in_cycle && !isa<ReturnInst>(each->getTerminator()) &&
                  all_of(*each, [](const Instruction& instruction) {
                    return !instruction.mayReadOrWriteMemory() || isa<LifetimeIntrinsic>(instruction) ||
                           callee_name(instruction) == fail_name;
                  });
         });
}

CallInst& loop_to_region(const ParallelLoop& loop) { return LoopOutliner(loop).run(); }

}  // namespace vcc::compiler
