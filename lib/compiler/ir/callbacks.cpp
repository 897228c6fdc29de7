#include "compiler/ir/callbacks.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral abandon_name = "vcc.abandon";

void call_abandon(Builder& builder) {
  builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(abandon_name, builder.getVoidTy()));
}

// Cuts the block at `call`.
void return_failure(CallInst* call) {
  BasicBlock* block = call->getParent();
  changeToUnreachable(call);
  ReplaceInstWithInst(
      block->getTerminator(),
      ReturnInst::Create(block->getContext(), ConstantInt::get(block->getParent()->getReturnType(), 1)));
}

}  // namespace

CallInst* call_back(Builder& builder, edf::Callback callback, Type* result, ArrayRef<Value*> arguments) {
  Type* pointer = builder.getPtrTy();
  Value* member = builder.CreateConstInBoundsGEP1_32(pointer, arguments.front(), static_cast<unsigned>(callback));
  CallInst* call = builder.CreateCall(FunctionType::get(result, types_of(arguments), false),
                                      builder.CreateLoad(pointer, member), arguments);
  call->setDoesNotThrow();
  return call;
}

void abandon_if(Builder& builder, Value* failed) {
  emit_if(builder, failed, [&] { call_abandon(builder); });
}

Function& wrap_entry(Function& kernel, const std::string& symbol) {
  Builder builder(kernel.getContext());
  Function* entry =
      start_function(builder, *kernel.getParent(), symbol, builder.getInt32Ty(), kernel.getFunctionType()->params());
  builder.CreateCall(&kernel, parameters_of(*entry));
  builder.CreateRet(builder.getInt32(0));
  entry->setLinkage(GlobalValue::ExternalLinkage);
  kernel.setLinkage(GlobalValue::InternalLinkage);
  return *entry;
}

void lower_callbacks(Function& function) {
  Value* host = function.getArg(0);
  for (const auto& [name, callback] :
       {std::pair{allocate_name, edf::Callback::Allocate}, {scratch_name, edf::Callback::Scratch}}) {
    for (CallInst* call : calls_to(function, name)) {
      Builder builder(call);
      CallInst* address =
          call_back(builder, callback, call->getType(), {host, call->getArgOperand(call->arg_size() - 1)});
      address->addRetAttr(Attribute::NoAlias);
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNull(address), call->getIterator(), true));
      call_abandon(builder);
      call->replaceAllUsesWith(address);
      call->eraseFromParent();
    }
  }
  for (CallInst* call : calls_to(function, release_name)) {
    Builder builder(call);
    call_back(builder, edf::Callback::Release, call->getType(), {host, call->getArgOperand(1)});
    call->eraseFromParent();
  }
  for (CallInst* call : calls_to(function, fail_name)) {
    Builder builder(call);
    SmallVector<Value*> arguments{host};
    append_range(arguments, call->args());
    call_back(builder, edf::Callback::Fail, call->getType(), arguments)->addFnAttr(Attribute::Cold);
    call_abandon(builder);
    call->eraseFromParent();
  }
  // Cutting one block can delete another call, so the list is made anew each time.
  for (auto calls = calls_to(function, abandon_name); !calls.empty(); calls = calls_to(function, abandon_name))
    return_failure(calls.front());
}

}  // namespace vcc::compiler
