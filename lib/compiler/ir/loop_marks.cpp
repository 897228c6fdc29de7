#include "compiler/ir/loop_marks.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/plain_loops.hpp"
#include "edf/control_abi.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral loop_mark_name = "vcc.loop_mark";

// With no location, it marks the end of a loop.
void mark_before(Instruction& place, StringRef location = "") {
  Builder builder(&place);
  CallInst* call = builder.CreateCall(place.getModule()->getOrInsertFunction(loop_mark_name, builder.getVoidTy()));
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::get(call->getContext(), loop_mark_name, location));
}

void mark_plain_loops_in(const Loop& loop) {
  const bool holds_region = any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& each) { return callee_name(each) == region_name; });
  });
  if (holds_region) {
    for (const Loop* inner : loop) mark_plain_loops_in(*inner);
  } else if (const std::string location = location_of(loop);
             !location.empty() && loop.getLoopPredecessor() != nullptr) {
    mark_before(*loop.getLoopPredecessor()->getTerminator(), location);
    SmallSetVector<BasicBlock*, 4> ends;
    SmallVector<BasicBlock*> exits;
    loop.getUniqueExitBlocks(exits);
    ends.insert_range(exits);
    // The branch may also pass the loop by.
    for (BasicBlock* next : successors(loop.getLoopPredecessor()))
      if (next != loop.getHeader()) ends.insert(next);
    for (BasicBlock* end : ends) mark_before(*end->getFirstInsertionPt());
  }
}

}  // namespace

void mark_regions(ArrayRef<Region> group) {
  std::vector<std::string> locations;
  for (const Region& region : group)
    if (const std::string own = region.traits().location; !own.empty() && !is_contained(locations, own))
      locations.push_back(own);
  if (locations.empty()) return;
  mark_before(group.front().call(), join(locations, " + "));
  mark_before(*group.back().call().getNextNode());
}

void mark_plain_loops(Function& entry) {
  const LoopInfo loops{DominatorTree(entry)};
  for (const Loop* loop : loops) mark_plain_loops_in(*loop);
}

void lower_loop_marks(Function& function, bool has_hook) {
  for (CallInst* call : calls_to(function, loop_mark_name)) {
    if (has_hook) {
      Builder builder(call);
      Constant* none = ConstantPointerNull::get(builder.getPtrTy());
      auto* hook = function.getParent()->getOrInsertGlobal(edf::loop_hook_symbol, builder.getPtrTy());
      hook->setInitializer(none);
      hook->setLinkage(GlobalValue::WeakAnyLinkage);
      hook->setVisibility(GlobalValue::ProtectedVisibility);
      Value* callee = builder.CreateLoad(builder.getPtrTy(), hook);
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(callee), call->getIterator(), false,
                                                       MDBuilder(call->getContext()).createUnlikelyBranchWeights()));
      const StringRef location = call->getFnAttr(loop_mark_name).getValueAsString();
      CallInst* told = builder.CreateCall(FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false), callee,
                                          {location.empty() ? none : builder.CreateGlobalString(location)});
      told->setOnlyAccessesInaccessibleMemOrArgMem();
      told->setDoesNotThrow();
    }
    call->eraseFromParent();
  }
}

}  // namespace vcc::compiler
