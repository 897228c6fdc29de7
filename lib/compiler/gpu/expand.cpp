#include "compiler/gpu/expand.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

void expand_memory_intrinsic(MemIntrinsic& call) {
  const TargetTransformInfo plain(call.getDataLayout());
  if (auto* copy = dyn_cast<MemCpyInst>(&call)) {
    expandMemCpyAsLoop(copy, plain);
  } else if (auto* move = dyn_cast<MemMoveInst>(&call)) {
    // It needs to compare the two addresses.
    Builder builder(move);
    SmallVector<Value*, 2> sides;
    for (Value* side : {move->getRawDest(), move->getRawSource()})
      sides.push_back(builder.CreateAddrSpaceCast(side, builder.getPtrTy()));
    CallInst* generic = builder.CreateMemMove(sides[0], Align(), sides[1], Align(), move->getLength());
    expandMemMoveAsLoop(cast<MemMoveInst>(generic), plain);
    generic->eraseFromParent();
  } else {
    expandMemSetAsLoop(cast<MemSetInst>(&call));
  }
  call.eraseFromParent();
}

void expand_with_swaps(AtomicRMWInst& atomic) {
  BasicBlock* before = atomic.getParent();
  BasicBlock* after = before->splitBasicBlock(atomic.getIterator());
  auto* loop = BasicBlock::Create(atomic.getContext(), "", before->getParent(), after);
  auto* swap = BasicBlock::Create(atomic.getContext(), "", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, loop);
  Builder builder(before->getTerminator());
  Type* bits = builder.getIntNTy(atomic.getType()->getScalarSizeInBits());
  Value* address = atomic.getPointerOperand();
  LoadInst* first = builder.CreateAlignedLoad(bits, address, atomic.getAlign());
  first->setAtomic(AtomicOrdering::Monotonic, atomic.getSyncScopeID());

  builder.SetInsertPoint(loop);
  PHINode* seen = builder.CreatePHI(bits, 2);
  Value* old = builder.CreateBitCast(seen, atomic.getType());
  Value* wanted =
      builder.CreateBitCast(buildAtomicRMWValue(atomic.getOperation(), builder, old, atomic.getValOperand()), bits);
  builder.CreateCondBr(builder.CreateICmpEQ(wanted, seen), after, swap);

  builder.SetInsertPoint(swap);
  Value* found = builder.CreateExtractValue(
      builder.CreateAtomicCmpXchg(address, seen, wanted, atomic.getAlign(), AtomicOrdering::Monotonic,
                                  AtomicOrdering::Monotonic, atomic.getSyncScopeID()),
      0);
  builder.CreateCondBr(builder.CreateICmpEQ(found, seen), after, loop);
  seen->addIncoming(first, before);
  seen->addIncoming(found, swap);
  atomic.replaceAllUsesWith(old);
  atomic.eraseFromParent();
}

void make_plain(Instruction& atomic) {
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
    lowerAtomicRMWInst(update);
  } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
    lowerAtomicCmpXchgInst(exchange);
  } else if (auto* load = dyn_cast<LoadInst>(&atomic)) {
    load->setAtomic(AtomicOrdering::NotAtomic);
  } else if (auto* store = dyn_cast<StoreInst>(&atomic)) {
    store->setAtomic(AtomicOrdering::NotAtomic);
  } else {
    atomic.eraseFromParent();
  }
}

void expand_for_device(Function& kernel) {
  kernel.setPersonalityFn(nullptr);
  for (Instruction* instruction : snapshot(kernel)) {
    if (instruction->isAtomic()) {
      setAtomicSyncScopeID(instruction, kernel.getContext().getOrInsertSyncScopeID("device"));
      const auto addresses = accessed_addresses(*instruction);
      if (!addresses.empty() && all_of(objects_of(addresses.front()), IsaPred<AllocaInst>)) make_plain(*instruction);
    }
  }
}

}  // namespace vcc::compiler::gpu
