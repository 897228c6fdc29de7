#include "compiler/cpu/widen_appends.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/analysis/append_loops.hpp"
#include "compiler/cpu/lane_box.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/plain_loops.hpp"
#include "compiler/schedule/cost.hpp"
#include "compiler/transform/settle_rounding.hpp"
#include "compiler/transform/split_values.hpp"
#include "compiler/widen/prepare.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Value* after_trips(Builder& builder, const AppendLoop::Counter& counter, Value* start, Value* trips) {
  Value* distance = builder.CreateMul(trips, ConstantInt::getSigned(trips->getType(), counter.step));
  return start->getType()->isPointerTy()
             ? builder.CreatePtrAdd(start, distance)
             : builder.CreateAdd(start, builder.CreateSExtOrTrunc(distance, start->getType()));
}

SmallVector<PHINode*> totals_of(const AppendLoop& found) {
  SmallVector<PHINode*> phis;
  for (const AppendLoop::Length& length : found.lengths) phis.push_back(length.phi);
  for (const AppendLoop::Sum& sum : found.sums) phis.push_back(sum.phi);
  return phis;
}

// One trip, as a function of its number, of a pointer to each length and sum, and of `inputs`, which this fills.
Function* outline_trip(const AppendLoop& found, SmallSetVector<Value*, 16>& inputs) {
  const Loop& loop = *found.loop;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block)
      for (Value* operand : instruction.operands())
        if (isa<Instruction, Argument>(operand) && loop.isLoopInvariant(operand)) inputs.insert(operand);
  Builder builder(loop.getHeader()->getContext());
  SmallVector<Type*> parameters{builder.getInt64Ty()};
  parameters.append(totals_of(found).size(), builder.getPtrTy());
  parameters.append(types_of(inputs.getArrayRef()));
  Function* trip = start_function(builder, *loop.getHeader()->getModule(), "trip", builder.getVoidTy(), parameters);

  ValueToValueMapTy map;
  for (const auto& [input, parameter] : zip(reverse(inputs), reverse(trip->args()))) map[input] = &parameter;
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock* block : loop.blocks()) map[block] = blocks.emplace_back(CloneBasicBlock(block, map, "", trip));
  ReplaceInstWithInst(cast<BasicBlock>(map[loop.getLoopLatch()])->getTerminator(),
                      ReturnInst::Create(builder.getContext()));
  map[loop.getLoopPredecessor()] = builder.GetInsertBlock();
  remapInstructionsInBlocks(blocks, map);

  for (const AppendLoop::Counter& counter : found.counters) {
    auto* phi = cast<PHINode>(map[counter.phi]);
    phi->replaceAllUsesWith(
        after_trips(builder, counter, phi->getIncomingValueForBlock(builder.GetInsertBlock()), trip->getArg(0)));
    phi->eraseFromParent();
  }
  builder.CreateBr(blocks.front());
  unsigned parameter = 0;
  const auto replace_by_ticket = [&](PHINode* phi, Value* step) {
    phi->replaceAllUsesWith(builder.CreateAtomicRMW(AtomicRMWInst::Add, trip->getArg(++parameter), step, {},
                                                    AtomicOrdering::Monotonic, SyncScope::SingleThread));
    phi->eraseFromParent();
  };
  for (const AppendLoop::Length& length : found.lengths) {
    auto* phi = cast<PHINode>(map[length.phi]);
    auto* block = cast<BasicBlock>(map[length.block]);
    builder.SetInsertPoint(block, block->getFirstInsertionPt());
    // What is left outside that block only hands the length on.
    phi->replaceUsesOutsideBlock(PoisonValue::get(phi->getType()), block);
    replace_by_ticket(phi, ConstantInt::get(phi->getType(), 1));
  }
  for (const AppendLoop::Sum& sum : found.sums) {
    auto* term = cast<Instruction>(map[sum.term]);
    builder.SetInsertPoint(term->getNextNode());
    replace_by_ticket(cast<PHINode>(map[sum.phi]), term);
  }
  return trip;
}

// Null if lanes would not pay.
Function* widened_trip(Function& trip, unsigned lanes, const Planning& planning) {
  planning.optimizer.run(trip, "adce");
  split_small_values(trip, planning.optimizer);
  settle_rounding(trip, planning.machine.has(Feature::FusedMultiplyAdd));
  const double in_sequence = scalar_cost(trip, planning.machine, [](CallInst&) { return 0.0; });
  if (!is_legal([&] { prepare_for_lanes(trip, lanes, planning.optimizer); })) return nullptr;
  const Grid grid{lanes, 1, 1, {{1, 0, 0}}};
  return estimate_in_lanes(trip, grid, planning.machine).cost < in_sequence
             ? widen(trip, grid, widen_options({}, planning.machine))
             : nullptr;
}

void run_ahead(const AppendLoop& found, Function& wide, unsigned lanes, ArrayRef<Value*> inputs, Value* last_trip) {
  BasicBlock* before = found.loop->getLoopPreheader();
  BasicBlock* after = before->splitBasicBlock(before->getTerminator());
  before->getTerminator()->eraseFromParent();
  Builder builder(before);
  Value* trips = builder.CreateAnd(builder.CreateZExt(last_trip, builder.getInt64Ty()), ~std::uint64_t{lanes - 1});
  Values arguments{nullptr};
  const SmallVector<PHINode*> totals = totals_of(found);
  for (const PHINode* total : totals)
    builder.CreateStore(total->getIncomingValueForBlock(after),
                        arguments.emplace_back(emit_local(builder, total->getType())));
  append_range(arguments, inputs);
  emit_for(builder, builder.getInt64(0), trips, lanes, [&](Value* trip) {
    arguments.front() = trip;
    builder.CreateCall(&wide, arguments);
  });
  for (const auto& [total, local] : zip(totals, drop_begin(arguments)))
    total->setIncomingValueForBlock(after, builder.CreateLoad(total->getType(), local));
  for (const AppendLoop::Counter& counter : found.counters)
    counter.phi->setIncomingValueForBlock(
        after, after_trips(builder, counter, counter.phi->getIncomingValueForBlock(after), trips));
  builder.CreateBr(after);
}

}  // namespace

std::vector<WidenedLoop> widen_appends(Function& function, const Planning& planning) {
  std::vector<WidenedLoop> widened;
  const unsigned lanes = planning.machine.vector_bytes / 4;
  while (true) {
    Analyses analyses(function);
    const std::vector<AppendLoop> all = find_append_loops(analyses);
    if (all.empty()) break;
    const AppendLoop& found = all.front();
    addStringMetadataToLoop(found.loop, "llvm.loop.isvectorized", 1);
    if (found.loop->getLoopPreheader() == nullptr)
      InsertPreheaderForLoop(found.loop, &analyses.dominators, &analyses.loops, nullptr, false);
    SmallSetVector<Value*, 16> inputs;
    Function* wide = widened_trip(*outline_trip(found, inputs), lanes, planning);
    SCEVExpander expander(analyses.evolution, "");
    const SCEV* last_trip = analyses.evolution.getBackedgeTakenCount(found.loop);
    Instruction* place = found.loop->getLoopPreheader()->getTerminator();
    if (wide == nullptr || !expander.isSafeToExpandAt(last_trip, place)) continue;
    widened.push_back({location_of(*found.loop), lanes});
    run_ahead(found, *wide, lanes, inputs.getArrayRef(), expander.expandCodeFor(last_trip, nullptr, place));
  }
  if (!widened.empty()) inline_calls(function);
  return widened;
}

}  // namespace vcc::compiler
