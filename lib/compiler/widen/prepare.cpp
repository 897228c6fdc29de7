#include "compiler/widen/prepare.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/analysis/variance.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/widen/private_memory.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Past this, as past largest_widened_body, widening would take longer than it could be worth.
constexpr unsigned most_blocks = 600;

// The call of a block that does nothing but fail.
CallInst* failure_in(BasicBlock& block) {
  for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
    if (callee_name(instruction) == fail_name) return cast<CallInst>(&instruction);
    if (needs_mask(instruction)) break;
  }
  return nullptr;
}

void straighten_failure(BranchInst& branch, unsigned side) {
  BasicBlock* block = branch.getParent();
  BasicBlock* failing = branch.getSuccessor(side);
  CallInst* failure = failure_in(*failing);
  if (failure == nullptr) return;

  Builder builder(&branch);
  ValueToValueMapTy map;
  for (PHINode& phi : failing->phis()) map[&phi] = phi.getIncomingValueForBlock(block);
  for (Instruction& instruction : make_range(failing->getFirstNonPHIIt(), failure->getIterator())) {
    Instruction* copy = builder.Insert(instruction.clone());
    RemapInstruction(copy, map, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    map[&instruction] = copy;
  }
  SmallVector<Value*> operands{side == 0 ? branch.getCondition() : builder.CreateNot(branch.getCondition())};
  for (Value* operand : failure->args()) operands.push_back(map.count(operand) != 0 ? &*map[operand] : operand);
  builder.CreateCall(block->getModule()->getOrInsertFunction(
                         fail_if_name, FunctionType::get(builder.getVoidTy(), types_of(operands), false)),
                     operands);
  branch.setCondition(builder.getInt1(side != 0));
}

}  // namespace

void prepare_for_lanes(Function& function, unsigned lanes, Optimizer& optimizer) {
  if (function.getInstructionCount() > largest_widened_body || function.size() > most_blocks)
    throw Illegal("its body is too large");
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    instruction.setMetadata(LLVMContext::MD_nontemporal, nullptr);
    if (isa<LifetimeIntrinsic, AssumeInst, NoAliasScopeDeclInst>(instruction)) instruction.eraseFromParent();
  }

  optimizer.run(function, "lower-switch");
  for (BasicBlock& block : function) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    for (unsigned side = 0; branch != nullptr && branch->isConditional() && side < 2; ++side)
      if (!isa<Constant>(branch->getCondition())) straighten_failure(*branch, side);
    ConstantFoldTerminator(&block);
  }
  removeUnreachableBlocks(function);

  if (local_bytes(function) * lanes > most_private_bytes) throw Illegal("its local arrays are too large");
  address_locals_by_lane(function, lanes);
  optimizer.run(function, "mergereturn,fix-irreducible,instsimplify,loop-simplify,lcssa");

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  if (has_other_cycles(function, loops) ||
      !all_of(loops.getLoopsInPreorder(), [](const Loop* loop) { return loop->isLoopSimplifyForm(); }))
    throw Illegal("it jumps into the middle of a loop");
  for (const BasicBlock& block : function)
    for (const PHINode& phi : block.phis())
      if (!fits_in_lanes(phi.getType())) throw Illegal("it carries a struct or a vector through a branch");
}

}  // namespace vcc::compiler
