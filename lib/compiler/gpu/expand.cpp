#include "compiler/gpu/expand.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

// The same products, in the same order, as the host's __powidf2.
void expand_power(CallInst& call) {
  Builder builder(&call);
  Value* exponent = call.getArgOperand(1);
  Value* magnitude = builder.CreateBinaryIntrinsic(Intrinsic::abs, exponent, builder.getFalse());
  Value* one = ConstantFP::get(call.getType(), 1);
  Value* square = call.getArgOperand(0);
  Value* product = one;
  for (unsigned bit = 0; bit < exponent->getType()->getIntegerBitWidth(); ++bit) {
    Value* is_set = builder.CreateIsNotNull(builder.CreateAnd(magnitude, std::uint64_t{1} << bit));
    product = builder.CreateSelect(is_set, builder.CreateFMul(product, square), product);
    square = builder.CreateFMul(square, square);
  }
  Value* inverse = builder.CreateFDiv(one, product);
  call.replaceAllUsesWith(builder.CreateSelect(builder.CreateIsNeg(exponent), inverse, product));
  call.eraseFromParent();
}

}  // namespace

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
    if (auto* call = dyn_cast<IntrinsicInst>(instruction);
        call != nullptr && call->getIntrinsicID() == Intrinsic::powi) {
      expand_power(*call);
    } else if (instruction->isAtomic()) {
      setAtomicSyncScopeID(instruction, kernel.getContext().getOrInsertSyncScopeID("device"));
      const auto addresses = accessed_addresses(*instruction);
      if (!addresses.empty() && all_of(objects_of(addresses.front()), IsaPred<AllocaInst>)) make_plain(*instruction);
    }
  }
}

}  // namespace vcc::compiler::gpu
