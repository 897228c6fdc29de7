#include "passes/lanes/stencil.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "passes/analyses.hpp"
#include "passes/emit.hpp"
#include "passes/lanes/hoist.hpp"

namespace vcc::lanes {

using namespace llvm;

double share_of_repeated_loads(Function& body, unsigned axis, passes::Optimizer& optimizer) {
  // A function that computes the addresses of both rows, and keeps them alive as the operands of one call.
  passes::Builder builder(body.getContext());
  Module& module = *body.getParent();
  Function* probe =
      passes::start_function(builder, module, "probe", builder.getVoidTy(), body.getFunctionType()->params());
  SmallVector<Value*> addresses;
  for (const unsigned row : {0U, 1U}) {
    SmallVector<Value*> arguments = passes::parameters_of(*probe);
    arguments[axis] = builder.CreateNSWAdd(arguments[axis], builder.getInt64(row));
    Hoister hoister(builder, arguments);
    for (Instruction& instruction : instructions(body)) {
      Value* address = isa<LoadInst>(instruction) ? hoister.hoist(getLoadStorePointerOperand(&instruction)) : nullptr;
      if (address != nullptr) addresses.push_back(address);
    }
  }
  const CallInst* use = builder.CreateCall(
      module.getOrInsertFunction("vcc.use", FunctionType::get(builder.getVoidTy(), true)), addresses);
  builder.CreateRetVoid();
  optimizer.run(*probe, "early-cse,combine,early-cse");

  SmallPtrSet<const SCEV*, 32> distinct;
  passes::Analyses analyses(*probe);
  for (Value* address : use->args()) distinct.insert(analyses.evolution.getSCEV(address));
  return addresses.empty() ? 0 : 1 - static_cast<double>(distinct.size()) / static_cast<double>(addresses.size());
}

Function* without_loops(Function& body, unsigned most_instructions, passes::Optimizer& optimizer) {
  Function* copy = passes::copy_of(body);
  {
    passes::Analyses analyses(*copy);
    double instruction_count = 0;
    for (BasicBlock& block : *copy) {
      double runs = 1;
      for (const Loop* loop = analyses.loops.getLoopFor(&block); loop != nullptr; loop = loop->getParentLoop())
        runs *= analyses.evolution.getSmallConstantTripCount(loop);
      if (runs == 0) return nullptr;
      instruction_count +=
          runs * static_cast<double>(count_if(block, [](const Instruction& instruction) {
            return !isa<GetElementPtrInst, PHINode, BranchInst>(instruction) && !instruction.getType()->isIntegerTy(64);
          }));
    }
    if (instruction_count > most_instructions) return nullptr;
    for (Loop* loop : analyses.loops.getLoopsInPreorder()) addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
  }
  optimizer.simplify(*copy);
  return passes::Analyses(*copy).loops.empty() ? copy : nullptr;
}

}  // namespace vcc::lanes
