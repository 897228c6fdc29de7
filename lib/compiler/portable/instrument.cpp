#include "compiler/portable/instrument.hpp"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/box.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/optimizer.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/check_divisions.hpp"
#include "compiler/portable/check_hooks.hpp"
#include "compiler/portable/instrument_accesses.hpp"
#include "compiler/portable/outline_regions.hpp"

namespace vcc::compiler {

using namespace llvm;
using edf::Hook;

namespace {

// void (ptr local): where a variable that regions may share is born.
constexpr StringLiteral birth_name = "vcc_check_birth";
// On the variable that a reduction folds into, of which each task has its own.
constexpr StringLiteral total_mark = "vcc.total";

// It touches no memory, so flattening promotes the same variables as without it. It may not return, so it stays.
void make_inert(Function& marker) {
  marker.setDoesNotAccessMemory();
  marker.setDoesNotThrow();
}

bool gives_cell(StringRef symbol) { return symbol.starts_with("_ZNK3vcc4ViewI"); }

// The branch of a `while (marker(region))` loop, or null if the code before it never returns.
BranchInst* loop_of(CallInst& open, StringRef marker) {
  for (User* user : open.users())
    if (callee_name(*user) == marker) return cast<BranchInst>(cast<CallInst>(user)->getParent()->getTerminator());
  return nullptr;
}

BasicBlock::iterator on_edge(BranchInst& branch, unsigned successor) {
  return SplitEdge(branch.getParent(), branch.getSuccessor(successor))->getFirstNonPHIIt();
}

void announce_region(CallInst& open, Value* hooks) {
  BranchInst* iterations = loop_of(open, "vcc_region_more");
  BranchInst* merging = loop_of(open, "vcc_region_merging");
  if (iterations == nullptr || is_kept_in_order(open)) return;
  if (auto* total = dyn_cast<AllocaInst>(getUnderlyingObject(open.getArgOperand(Total))))
    total->setMetadata(total_mark, MDNode::get(open.getContext(), {}));

  Builder builder(&open);
  call_hook(builder, hooks, Hook::Enter,
            {builder.CreateGlobalString(location_text(open)), builder.getInt32(runs_in_order(open) ? 1 : 0),
             open.getArgOperand(Rank), open.getArgOperand(Count), open.getArgOperand(Count + 1),
             open.getArgOperand(Count + 2)});
  builder.SetInsertPoint(on_edge(*iterations, 0));
  call_hook(builder, hooks, Hook::Next, {});
  builder.SetInsertPoint(on_edge(merging != nullptr ? *merging : *iterations, 1));
  call_hook(builder, hooks, Hook::Leave, {});
}

void announce_scratch(Function& entry, Value* hooks) {
  for (CallInst* call : calls_to(entry, allocate_name)) {
    Builder builder(call->getNextNode());
    call_hook(builder, hooks, Hook::Allocate,
              {call, call->getArgOperand(1), builder.CreateGlobalString(location_text(*call))});
  }
  for (CallInst* call : calls_to(entry, "vcc_check_records")) {
    Builder builder(call);
    call_hook(builder, hooks, Hook::Records, {call->getArgOperand(0), call->getArgOperand(1)});
    call->eraseFromParent();
  }
  for (CallInst* call : calls_to(entry, release_name)) {
    Builder builder(call);
    call_hook(builder, hooks, Hook::Release, {call->getArgOperand(1)});
  }
}

void mark_shared_locals(Function& function) {
  if (Region::in(function).empty()) return;
  Builder builder(function.getContext());
  const FunctionCallee birth =
      function.getParent()->getOrInsertFunction(birth_name, builder.getVoidTy(), builder.getPtrTy());
  SmallVector<AllocaInst*> shared;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* local = dyn_cast<AllocaInst>(&instruction);
        local != nullptr && !local->hasMetadata(total_mark) && PointerMayBeCaptured(local, true))
      shared.push_back(local);
  for (AllocaInst* local : shared) {
    builder.SetInsertPoint(local->getNextNode());
    builder.CreateCall(birth, local);
  }
}

void run_in_sequence(Function& entry) {
  const std::vector<Region> regions = all_regions(entry);
  mark_shared_locals(entry);
  for (const Region& region : regions) mark_shared_locals(region.body());
  for (const Region& region : reverse(regions)) run_in_place(region, serial_box(region, region.body()));
  inline_calls(entry);
}

SmallPtrSet<const Value*, 8> announce_locals(Function& entry, Instruction& hooks) {
  SmallPtrSet<const Value*, 8> shared;
  for (CallInst* birth : calls_to(entry, birth_name)) {
    auto* local = cast<AllocaInst>(birth->getArgOperand(0));
    Builder builder(birth);
    call_hook(builder, &hooks, Hook::Declare,
              {local, builder.getInt64(*local->getAllocationSize(entry.getDataLayout()))});
    birth->eraseFromParent();
    shared.insert(local);
  }
  return shared;
}

}  // namespace

void prepare_checks(Module& module) {
  mark_divisions(module);
  Function* marker = module.getFunction(checked_cell_name);
  if (marker == nullptr) return;
  make_inert(*marker);
  FunctionCallee keep =
      module.getOrInsertFunction(keep_name, FunctionType::get(Type::getVoidTy(module.getContext()), true));
  make_inert(*cast<Function>(keep.getCallee()));
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* load = dyn_cast<LoadInst>(&instruction);
          load != nullptr && gives_cell(callee_name(*load->getPointerOperand())))
        CallInst::Create(keep, {load}, "", std::next(load->getIterator()))->setDebugLoc(load->getDebugLoc());
}

void instrument(Function& entry, const edf::Signature& signature) {
  BasicBlock& start = entry.getEntryBlock();
  Builder builder(&start, start.begin());
  LoadInst* hooks =
      builder.CreateLoad(builder.getPtrTy(),
                         builder.CreateConstGEP1_64(builder.getInt64Ty(), entry.getArg(1), signature.parameters.slots));
  for (CallInst* open : calls_to(entry, region_open_name)) announce_region(*open, hooks);
  announce_scratch(entry, hooks);
  outline_regions(entry);
  run_in_sequence(entry);

  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    // A wild address must reach its check as a number, and not as poison.
    if (isa<GetElementPtrInst>(instruction)) instruction.dropPoisonGeneratingFlags();
    // The runtime knows a variable by its address, so no two may share one.
    if (isa<LifetimeIntrinsic>(instruction) || callee_name(instruction) == keep_name) instruction.eraseFromParent();
  }
  // A local stays static only in the first block, which the checks are about to split.
  for (Instruction& instruction : make_early_inc_range(start))
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(start.begin());
  instrument_accesses(entry, signature, *hooks, announce_locals(entry, *hooks));
  check_divisions(entry);
  Optimizer().run(*entry.getParent(), "globaldce,constmerge");
}

}  // namespace vcc::compiler
