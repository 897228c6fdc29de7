#include "compiler/transform/strip_mine_loops.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/optimizer.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/transform/strip.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Starting a shorter loop costs more than its divisions do.
constexpr std::int64_t least_loop_strip = 8;

constexpr StringLiteral outer_mark = "vcc.strips";

struct Candidate {
  BasicBlock* header;
  BranchInst* latch;
  SmallVector<Strip::Counter> counters;
  Strip strip;
  Value* last_trip;
};

SmallSetVector<const Value*, 32> dependants_of(const Value* value) {
  SmallSetVector<const Value*, 32> dependants;
  if (value != nullptr) dependants.insert(value);
  for (std::size_t i = 0; i < dependants.size(); ++i) dependants.insert_range(dependants[i]->users());
  return dependants;
}

// A region, or the box that took its place, has loops of its own.
bool is_innermost(const Loop& loop) {
  return loop.isInnermost() && none_of(loop.blocks(), [](const BasicBlock* block) {
           return any_of(*block, [](const Instruction& instruction) {
             const auto* call = dyn_cast<CallInst>(&instruction);
             const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
             return callee != nullptr && (!callee->isDeclaration() || callee->getName() == region_name);
           });
         });
}

std::optional<Candidate> examine(Loop& loop, Analyses& analyses, const SmallSetVector<const Value*, 32>& varying) {
  BasicBlock* header = loop.getHeader();
  BasicBlock* before = loop.getLoopPredecessor();
  BasicBlock* latch = loop.getLoopLatch();
  if (!is_innermost(loop) || before == nullptr || latch == nullptr || !header->hasNPredecessors(2) ||
      !loop.isLoopExiting(latch) || !isa<BranchInst>(latch->getTerminator()))
    return std::nullopt;

  ScalarEvolution& evolution = analyses.evolution;
  SmallVector<Strip::Counter> counters;
  for (PHINode& phi : header->phis()) {
    if (!phi.getType()->isIntegerTy() || phi.getType()->getIntegerBitWidth() > 64 || varying.contains(&phi)) continue;
    const auto* steps = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi));
    if (steps == nullptr || steps->getLoop() != &loop) continue;
    if (const auto* step = dyn_cast<SCEVConstant>(steps->getStepRecurrence(evolution)))
      counters.push_back({&phi, step->getAPInt().getSExtValue()});
  }
  LoopBlocksRPO order(&loop);
  order.perform(&analyses.loops);
  Strip strip(
      to_vector(order), counters,
      [&](const Value* value) { return loop.isLoopInvariant(value) && !varying.contains(value); }, least_loop_strip);
  if (strip.length() == 0) return std::nullopt;

  const SCEV* last_trip = evolution.getExitCount(&loop, latch);
  SCEVExpander expander(evolution, "");
  if (isa<SCEVCouldNotCompute>(last_trip) || evolution.getTypeSizeInBits(last_trip->getType()) > 64 ||
      !expander.isSafeToExpandAt(last_trip, before->getTerminator()))
    return std::nullopt;
  last_trip = evolution.getNoopOrZeroExtend(last_trip, Type::getInt64Ty(header->getContext()));
  return Candidate{header, cast<BranchInst>(latch->getTerminator()), counters, std::move(strip),
                   expander.expandCodeFor(last_trip, nullptr, before->getTerminator())};
}

MDNode* flag(LLVMContext& context, StringRef name) { return MDNode::get(context, MDString::get(context, name)); }

void split(Candidate& loop, bool for_lanes) {
  LLVMContext& context = loop.header->getContext();
  BasicBlock* latch = loop.latch->getParent();
  BasicBlock* before = *find_if(predecessors(loop.header), [&](const BasicBlock* block) { return block != latch; });
  BasicBlock* exit = loop.latch->getSuccessor(loop.latch->getSuccessor(0) == loop.header ? 1 : 0);
  BasicBlock* start = BasicBlock::Create(context, "", latch->getParent(), loop.header);
  BasicBlock* finish = BasicBlock::Create(context, "", latch->getParent(), exit);
  before->getTerminator()->replaceSuccessorWith(loop.header, start);
  loop.header->replacePhiUsesWith(before, start);
  exit->replacePhiUsesWith(latch, finish);

  Builder builder(start);
  PHINode* done = builder.CreatePHI(builder.getInt64Ty(), 2);
  for (PHINode& phi : loop.header->phis()) {
    if (is_contained(map_range(loop.counters, std::mem_fn(&Strip::Counter::value)), &phi)) continue;
    PHINode* carried = builder.CreatePHI(phi.getType(), 2);
    carried->addIncoming(phi.getIncomingValueForBlock(start), before);
    carried->addIncoming(phi.getIncomingValueForBlock(latch), finish);
    phi.setIncomingValueForBlock(start, carried);
  }
  // A counter does not pass through the inner loop's exit, so it stays the same in lanes that leave at different times.
  SmallVector<Value*> firsts;
  for (const auto& [counter, step] : loop.counters) {
    auto* phi = cast<PHINode>(counter);
    Value* moved =
        builder.CreateMul(builder.CreateTrunc(done, phi->getType()), ConstantInt::getSigned(phi->getType(), step));
    phi->setIncomingValueForBlock(start,
                                  firsts.emplace_back(builder.CreateAdd(phi->getIncomingValueForBlock(start), moved)));
  }
  builder.SetInsertPoint(builder.CreateBr(loop.header));
  PHINode* position = count_trips(*loop.header, *start);
  Value* room = loop.strip.rewrite(builder, firsts, position);
  Value* left = builder.CreateSub(loop.last_trip, done);
  Value* last = builder.CreateBinaryIntrinsic(Intrinsic::umin, room, left);

  builder.SetInsertPoint(loop.latch);
  loop.latch->setCondition(builder.CreateICmpNE(position, last));
  loop.latch->setSuccessor(0, loop.header);
  loop.latch->setSuccessor(1, finish);
  loop.latch->setMetadata(LLVMContext::MD_prof, nullptr);

  builder.SetInsertPoint(finish);
  done->addIncoming(builder.getInt64(0), before);
  done->addIncoming(builder.CreateAdd(done, builder.CreateAdd(room, builder.getInt64(1))), finish);
  // LLVM would unroll a long loop of constant count piece by piece, and leave no loop for a register tile.
  MDNode* rolled = flag(context, "llvm.loop.unroll.disable");
  if (for_lanes)
    loop.latch->setMetadata(
        LLVMContext::MD_loop,
        makePostTransformationMetadata(context, loop.latch->getMetadata(LLVMContext::MD_loop), {}, rolled));
  builder.CreateCondBr(builder.CreateICmpULT(room, left), start, exit)
      ->setMetadata(LLVMContext::MD_loop,
                    makePostTransformationMetadata(context, nullptr, {}, {flag(context, outer_mark), rolled}));
}

}  // namespace

StripLengths strip_mine_loops(Function& function, Optimizer& optimizer, const Value* varying) {
  std::vector<Candidate> candidates;
  {
    Analyses analyses(function);
    const auto dependants = dependants_of(varying);
    for (Loop* loop : analyses.loops.getLoopsInPreorder())
      if (auto candidate = examine(*loop, analyses, dependants)) candidates.push_back(std::move(*candidate));
  }
  StripLengths lengths;
  for (Candidate& loop : candidates) {
    lengths[location_text(*loop.latch)] = loop.strip.length();
    split(loop, varying != nullptr);
  }
  if (!lengths.empty()) optimizer.simplify(function);
  return lengths;
}

bool walks_strips(const Loop& loop) { return findOptionMDForLoop(&loop, outer_mark) != nullptr; }

}  // namespace vcc::compiler
