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
#include "compiler/ir/source_map.hpp"
#include "compiler/widen/private_memory.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Past this, as past largest_widened_body, widening would take longer than it could be worth.
constexpr unsigned most_blocks = 600;

std::string where(const Instruction& instruction) {
  const std::string place = location_text(instruction);
  return place.empty() ? "" : " (" + place + ')';
}

// Names the first access to the largest.
std::string where_locals_are_used(Function& function) {
  std::string place;
  std::uint64_t largest = 0;
  for (const Instruction& access : instructions(function)) {
    const AllocaInst* local = accessed_local(access);
    const std::uint64_t bytes =
        local != nullptr ? *local->getAllocationSize(function.getDataLayout()) : TypeSize::getZero();
    if (bytes <= largest || where(access).empty()) continue;
    largest = bytes;
    place = where(access);
  }
  return place;
}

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
    throw Illegal("its body is too large: split it into several loops");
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

  if (local_bytes(function) * lanes > most_private_bytes)
    throw Illegal(cat("its local arrays take ", byte_size(local_bytes(function)), ", and a lane may have ",
                      byte_size(most_private_bytes / lanes), where_locals_are_used(function),
                      ": make them smaller, or use a scratch tensor"));
  address_locals_by_lane(function, lanes);
  optimizer.run(function, "mergereturn,fix-irreducible,instsimplify,loop-simplify,lcssa");

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  if (has_other_cycles(function, loops) ||
      !all_of(loops.getLoopsInPreorder(), [](const Loop* loop) { return loop->isLoopSimplifyForm(); }))
    throw Illegal("it jumps into the middle of a loop: enter each loop at its top");
  for (const BasicBlock& block : function)
    for (const PHINode& phi : block.phis())
      if (!fits_in_lanes(phi.getType()))
        throw Illegal(cat("it carries a value that has no vector form through a branch",
                          where(*phi.getParent()->getTerminator()), ": keep its members in variables of their own"));
}

}  // namespace vcc::compiler
