#include "compiler/analysis/stencil.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/hoist.hpp"

namespace vcc::compiler {

using namespace llvm;

double share_of_repeated_loads(Function& body, unsigned axis, Optimizer& optimizer) {
  // A function that computes the addresses of both rows, and keeps them alive as the operands of one call.
  Builder builder(body.getContext());
  Module& module = *body.getParent();
  Function* probe = start_function(builder, module, "probe", builder.getVoidTy(), body.getFunctionType()->params());
  SmallVector<Value*> addresses;
  for (const unsigned row : {0U, 1U}) {
    SmallVector<Value*> arguments = parameters_of(*probe);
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
  Analyses analyses(*probe);
  for (Value* address : use->args()) distinct.insert(analyses.evolution.getSCEV(address));
  return addresses.empty() ? 0 : 1 - static_cast<double>(distinct.size()) / static_cast<double>(addresses.size());
}

}  // namespace vcc::compiler
