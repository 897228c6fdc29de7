#include "compiler/ir/builtins.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Value* call_builtin(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(name, FunctionType::get(result, types_of(arguments), false)),
                            arguments);
}

Value* host_of(const IRBuilderBase& builder) { return builder.GetInsertBlock()->getParent()->getArg(0); }

}  // namespace

Function& entry_of(Module& module) {
  Function* entry = module.getFunction(entry_name);
  if (entry == nullptr) throw std::invalid_argument("the module has no function @" + entry_name.str());
  return *entry;
}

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

CallInst* emit_failure(IRBuilderBase& builder, Value* format, Value* text, Value* number) {
  Type* pointer = builder.getPtrTy();
  Type* index = builder.getInt64Ty();
  const FunctionCallee fail = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      fail_name, builder.getVoidTy(), pointer, pointer, index, index, index);
  Value* zero = builder.getInt64(0);
  CallInst* call = builder.CreateCall(fail, {format, text, number, zero, zero});
  call->setDoesNotReturn();
  return call;
}

CallInst* emit_failure(IRBuilderBase& builder, StringRef message) {
  Value* format = builder.CreateGlobalString("%s");
  return emit_failure(builder, format, builder.CreateGlobalString(message), builder.getInt64(0));
}

Value* emit_allocation(IRBuilderBase& builder, Value* bytes) {
  return call_builtin(builder, allocate_name, builder.getPtrTy(), {host_of(builder), bytes});
}

void emit_release(IRBuilderBase& builder, Value* memory) {
  call_builtin(builder, release_name, builder.getVoidTy(), {host_of(builder), memory});
}

Value* emit_scratch(IRBuilderBase& builder, Value* bytes) {
  return call_builtin(builder, scratch_name, builder.getPtrTy(), bytes);
}

Value* emit_lane(IRBuilderBase& builder) {
  auto* lane = cast<Function>(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(lane_name, builder.getInt64Ty()).getCallee());
  make_pure(*lane);
  return builder.CreateCall(lane);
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

void for_each_slot_load(Function& entry, function_ref<void(LoadInst&, std::size_t)> visit) {
  for (Instruction& instruction : make_early_inc_range(instructions(entry)))
    if (const auto slot = argument_slot(instruction); slot && instruction.getType()->isIntegerTy(64))
      visit(cast<LoadInst>(instruction), *slot);
}

Value* emit_slot(IRBuilderBase& builder, std::size_t number) {
  Value* arguments = builder.GetInsertBlock()->getParent()->getArg(1);
  return builder.CreateLoad(builder.getInt64Ty(), builder.CreateConstGEP1_64(builder.getInt64Ty(), arguments, number));
}

}  // namespace vcc::compiler
