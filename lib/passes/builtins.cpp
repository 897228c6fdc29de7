#include "passes/builtins.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace vcc::passes {

using namespace llvm;

Function& entry_of(Module& module) { return *module.getFunction(entry_name); }

StringRef callee_name(const Value& value) {
  const auto* call = dyn_cast<CallBase>(&value);
  return call != nullptr && isa<Function>(call->getCalledOperand()) ? call->getCalledOperand()->getName() : "";
}

SmallVector<CallInst*> calls_to(Function& caller, StringRef name) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(caller))
    if (callee_name(instruction) == name) calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

CallInst* emit_failure(IRBuilderBase& builder, StringRef message) {
  Type* pointer = builder.getPtrTy();
  Type* index = builder.getInt64Ty();
  const FunctionCallee fail = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      fail_name, builder.getVoidTy(), pointer, pointer, index, index, index);
  Value* zero = builder.getInt64(0);
  CallInst* call = builder.CreateCall(
      fail, {builder.CreateGlobalString("%s"), builder.CreateGlobalString(message), zero, zero, zero});
  call->setDoesNotReturn();
  return call;
}

std::optional<std::size_t> argument_slot(const Value& value) {
  const auto* load = dyn_cast<LoadInst>(&value);
  if (load == nullptr || load->getFunction()->getName() != entry_name) return std::nullopt;
  const DataLayout& layout = load->getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(load->getPointerOperandType()), 0);
  const Value* base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true);
  if (base != load->getFunction()->getArg(1) || offset.urem(8) != 0) return std::nullopt;
  return offset.getZExtValue() / 8;
}

}  // namespace vcc::passes
