#include "compiler/portable/check_hooks.hpp"

namespace vcc::compiler {

using namespace llvm;
using edf::Hook;

CallInst* call_hook(Builder& builder, Value* hooks, Hook hook, ArrayRef<Value*> arguments) {
  SmallVector<Value*> operands{hooks};
  operands.append(arguments.begin(), arguments.end());
  Type* pointer = builder.getPtrTy();
  Value* function =
      builder.CreateLoad(pointer, builder.CreateConstGEP1_32(pointer, hooks, static_cast<unsigned>(hook)));
  Type* result = hook == Hook::Access ? builder.getInt32Ty() : builder.getVoidTy();
  CallInst* call = builder.CreateCall(FunctionType::get(result, types_of(operands), false), function, operands);
  call->setDoesNotThrow();
  return call;
}

}  // namespace vcc::compiler
