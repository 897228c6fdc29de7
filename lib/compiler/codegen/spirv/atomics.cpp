#include "compiler/codegen/spirv/legalise.hpp"
#include "compiler/gpu/expand.hpp"
#include "compiler/gpu/intrinsics.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler::spirv {

using namespace llvm;

namespace {

// A cell of one or two bytes, within its aligned word.
class Part {
 public:
  Part(Builder& builder, Value* address, Type* type) : builder_(builder), type_(type) {
    Value* offset = builder.CreateAnd(builder.CreatePtrToInt(address, builder.getInt64Ty()), 3);
    word_ = builder.CreatePtrAdd(address, builder.CreateNeg(offset));
    shift_ = builder.CreateShl(builder.CreateTrunc(offset, builder.getInt32Ty()), 3);
  }

  Value* word() const { return word_; }
  Value* extract(Value* word) const { return builder_.CreateTrunc(builder_.CreateLShr(word, shift_), type_); }

  Value* insert(Value* word, Value* value) const {
    Value* change = builder_.CreateZExt(builder_.CreateXor(extract(word), value), word->getType());
    return builder_.CreateXor(word, builder_.CreateShl(change, shift_));
  }

 private:
  Builder& builder_;
  Type* type_;
  Value* word_;
  Value* shift_;
};

// OpenCL 1.2 has no atomic load, but a swap that changes nothing does as well.
Value* load_atomically(Builder& builder, Value* address, Type* type, SyncScope::ID scope) {
  return builder.CreateAtomicRMW(AtomicRMWInst::Or, address, Constant::getNullValue(type), MaybeAlign(),
                                 AtomicOrdering::Monotonic, scope);
}

Value* reduce_load(LoadInst& load) {
  Builder builder(&load);
  Type* bits = builder.getIntNTy(8 * access_size(load));
  if (bits->getIntegerBitWidth() >= 32)
    return builder.CreateBitOrPointerCast(
        load_atomically(builder, load.getPointerOperand(), bits, load.getSyncScopeID()), load.getType());
  const Part part(builder, load.getPointerOperand(), bits);
  return part.extract(load_atomically(builder, part.word(), builder.getInt32Ty(), load.getSyncScopeID()));
}

// It tries again for as long as only the neighbours have changed.
Value* reduce_small_swap(AtomicCmpXchgInst& swap) {
  BasicBlock* before = swap.getParent();
  BasicBlock* after = before->splitBasicBlock(swap.getIterator());
  auto* loop = BasicBlock::Create(swap.getContext(), "", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, loop);
  Builder builder(before->getTerminator());
  const Part part(builder, swap.getPointerOperand(), swap.getCompareOperand()->getType());

  builder.SetInsertPoint(loop);
  PHINode* guess = builder.CreatePHI(builder.getInt32Ty(), 2);
  Value* expected = part.insert(guess, swap.getCompareOperand());
  Value* found = builder.CreateExtractValue(
      builder.CreateAtomicCmpXchg(part.word(), expected, part.insert(guess, swap.getNewValOperand()), Align(4),
                                  AtomicOrdering::Monotonic, AtomicOrdering::Monotonic, swap.getSyncScopeID()),
      0);
  Value* old = part.extract(found);
  Value* agrees = builder.CreateICmpEQ(old, swap.getCompareOperand());
  builder.CreateCondBr(builder.CreateAnd(builder.CreateICmpNE(found, expected), agrees), loop, after);
  guess->addIncoming(builder.getInt32(0), before);
  guess->addIncoming(found, loop);
  builder.SetInsertPoint(&swap);
  return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(swap.getType()), old, 0), agrees, 1);
}

}  // namespace

void legalise_atomics(Function& kernel) {
  for (Instruction* instruction : snapshot(kernel))
    if (auto* update = dyn_cast<AtomicRMWInst>(instruction);
        update != nullptr && (update->isFloatingPointOperation() || update->getType()->getScalarSizeInBits() < 32))
      gpu::expand_with_swaps(*update);
  for (Instruction* instruction : snapshot(kernel)) {
    auto* swap = dyn_cast<AtomicCmpXchgInst>(instruction);
    Value* result = nullptr;
    if (isa<LoadInst>(instruction) && instruction->isAtomic()) result = reduce_load(cast<LoadInst>(*instruction));
    if (swap != nullptr && swap->getCompareOperand()->getType()->getScalarSizeInBits() < 32)
      result = reduce_small_swap(*swap);
    if (result == nullptr) continue;
    instruction->replaceAllUsesWith(result);
    instruction->eraseFromParent();
  }
}

}  // namespace vcc::compiler::spirv
