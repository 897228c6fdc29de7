#include "compiler/ir/closure.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace vcc::compiler {

using namespace llvm;

namespace {

bool is_foreign(const Value* value, const Function& function) {
  if (const auto* instruction = dyn_cast<Instruction>(value)) return instruction->getFunction() != &function;
  return isa<Argument>(value) && cast<Argument>(value)->getParent() != &function;
}

}  // namespace

CallInst* Closure::call(Builder& builder, ArrayRef<Value*> arguments) const {
  Values all(arguments);
  all.append(captures);
  return builder.CreateCall(function, all);
}

Closure write_closure(Builder& builder, const Twine& name, ArrayRef<Type*> parameters,
                      function_ref<void(const Values&)> body) {
  const Builder::InsertPointGuard place(builder);
  Module& module = *builder.GetInsertBlock()->getModule();
  builder.SetCurrentDebugLocation({});
  Function* draft = start_function(builder, module, "", builder.getVoidTy(), parameters);
  body(parameters_of(*draft));
  builder.CreateRetVoid();

  SetVector<Value*> captures;
  for (Instruction& instruction : instructions(*draft))
    for (Value* operand : instruction.operands())
      if (is_foreign(operand, *draft)) captures.insert(operand);
  Values originals = parameters_of(*draft);
  append_range(originals, captures);

  Function* function = Function::Create(FunctionType::get(builder.getVoidTy(), types_of(originals), false),
                                        draft->getLinkage(), name, module);
  function->setDoesNotThrow();
  function->splice(function->end(), draft);
  for (const auto& [original, parameter] : zip(originals, function->args()))
    original->replaceUsesWithIf(&parameter, [&](const Use& use) { return !is_foreign(use.getUser(), *function); });
  draft->eraseFromParent();
  return {function, Values(captures.getArrayRef())};
}

Region call_region(Builder& builder, Function& body, Function* merge, Value* total, const PerAxis<Value*>& counts,
                   ArrayRef<Value*> captures) {
  Value* none = ConstantPointerNull::get(builder.getPtrTy());
  Values operands{&body, merge != nullptr ? merge : none, total != nullptr ? total : none};
  append_range(operands, counts);
  append_range(operands, captures);
  return Region(builder.CreateCall(Region::declare(*body.getParent()), operands));
}

Region emit_parallel_for(Builder& builder, const PerAxis<Value*>& counts,
                         function_ref<void(const PerAxis<Value*>&)> body) {
  Type* index = builder.getInt64Ty();
  const Closure iteration = write_closure(builder, "body", {index, index, index, builder.getPtrTy()},
                                          [&](const Values& own) { body({own[0], own[1], own[2]}); });
  Region::describe(*iteration.function, {RegionKind::Loop, region_axes, 0, Align(), ""});
  return call_region(builder, *iteration.function, nullptr, nullptr, counts, iteration.captures);
}

Region emit_parallel_for(Builder& builder, Value* count, function_ref<void(Value*)> body) {
  const Region region = emit_parallel_for(builder, {builder.getInt64(1), builder.getInt64(1), count},
                                          [&](const PerAxis<Value*>& indices) { body(indices.back()); });
  Region::describe(region.body(), {});
  return region;
}

void emit_in_place_of(Instruction& first, Instruction& last, function_ref<Value*(Builder&)> choose,
                      function_ref<void(Builder&)> replacement) {
  BasicBlock* before = first.getParent();
  BasicBlock* original = before->splitBasicBlock(&first);
  BasicBlock* after = original->splitBasicBlock(last.getNextNode());
  before->getTerminator()->eraseFromParent();
  Builder builder(before);
  builder.SetCurrentDebugLocation(last.getDebugLoc());
  Value* is_replaced = choose(builder);
  BasicBlock* instead = BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateCondBr(is_replaced, instead, original);
  builder.SetInsertPoint(instead);
  replacement(builder);
  builder.CreateBr(after);
}

}  // namespace vcc::compiler
