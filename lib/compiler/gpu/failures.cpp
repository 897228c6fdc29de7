#include "compiler/gpu/failures.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cstddef>

#include "compiler/ir/builtins.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;
using edf::FailureRecord;

namespace {

constexpr StringLiteral leave_name = "vcc.leave";

// The text may be in the thread's own memory, so it is copied. The format is always a constant.
void emit_record(Builder& builder, ArrayRef<Value*> operands) {
  Value* record = emit_given_address(builder, edf::Failure);
  const auto field = [&](std::size_t offset) { return builder.CreatePtrAdd(record, builder.getInt64(offset)); };
  Value* earlier = builder.CreateAtomicRMW(AtomicRMWInst::Or, field(offsetof(FailureRecord, state)),
                                           builder.getInt32(edf::Failed), Align(8), AtomicOrdering::Monotonic);
  emit_if(builder, builder.CreateIsNull(earlier), [&] {
    builder.CreateStore(operands[0], field(offsetof(FailureRecord, format)));
    for (const auto& [position, number] : enumerate(operands.drop_front(2)))
      builder.CreateStore(number, field(offsetof(FailureRecord, numbers) + 8 * position));
    Value* length = emit_local(builder, builder.getInt64Ty());
    builder.CreateStore(builder.getInt64(0), length);
    emit_for(builder, builder.getInt64(0), builder.getInt64(sizeof FailureRecord::text), 1, [&](Value*) {
      // It stands still at the text's end.
      Value* at = builder.CreateLoad(builder.getInt64Ty(), length);
      Value* letter = builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(operands[1], at));
      builder.CreateStore(letter, builder.CreatePtrAdd(field(offsetof(FailureRecord, text)), at));
      builder.CreateStore(builder.CreateAdd(at, builder.CreateZExt(builder.CreateIsNotNull(letter), at->getType())),
                          length);
    });
  });
}

// Ends the call's block there, with a jump to `to`.
void divert(CallInst* call, BasicBlock* to) {
  BasicBlock* block = call->getParent();
  block->splitBasicBlock(call->getIterator());
  block->getTerminator()->setSuccessor(0, to);
}

}  // namespace

void emit_leave(Builder& builder) {
  builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(leave_name, builder.getVoidTy()));
}

void return_on_failure(Function& function) {
  const SmallVector<CallInst*> failures = calls_to(function, fail_name);
  const SmallVector<CallInst*> leaves = calls_to(function, leave_name);
  if (failures.empty() && leaves.empty()) return;
  Builder builder(BasicBlock::Create(function.getContext(), "", &function));
  BasicBlock* end = builder.GetInsertBlock();
  builder.CreateRet(function.getReturnType()->isVoidTy() ? nullptr : builder.getTrue());
  for (CallInst* leave : leaves) divert(leave, end);

  if (!failures.empty()) {
    BasicBlock* record = BasicBlock::Create(function.getContext(), "", &function);
    builder.SetInsertPoint(record);
    SmallVector<Value*> operands;
    for (const Value* operand : failures.front()->args()) operands.push_back(builder.CreatePHI(operand->getType(), 1));
    emit_record(builder, operands);
    builder.CreateBr(end);
    for (CallInst* failure : failures) {
      for (const auto& [phi, operand] : zip(operands, failure->args()))
        cast<PHINode>(phi)->addIncoming(operand, failure->getParent());
      divert(failure, record);
    }
  }
  removeUnreachableBlocks(function);
}

}  // namespace vcc::compiler::gpu
