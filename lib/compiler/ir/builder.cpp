#include "compiler/ir/builder.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <llvm/ADT/SetVector.h>
#include <stdexcept>

namespace vcc::compiler {

using namespace llvm;

namespace {

BasicBlock* new_block(const Builder& builder) {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

}  // namespace

Function* start_function(Builder& builder, Module& module, const Twine& name, Type* result,
                         ArrayRef<Type*> parameters) {
  Function* function =
      Function::Create(FunctionType::get(result, parameters, false), GlobalValue::InternalLinkage, name, module);
  function->addFnAttr(Attribute::NoUnwind);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  return function;
}

Value* emit_for(Builder& builder, Value* begin, Value* end, std::int64_t step, function_ref<void(Value*)> body) {
  return emit_for(builder, begin, end, ConstantInt::getSigned(begin->getType(), step), body);
}

Value* emit_for(Builder& builder, Value* begin, Value* end, Value* step, function_ref<void(Value*)> body) {
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = new_block(builder);
  Value* enters = builder.CreateICmpSLT(begin, end);

  builder.SetInsertPoint(loop);
  PHINode* index = builder.CreatePHI(begin->getType(), 2);
  body(index);
  Value* next = builder.CreateNSWAdd(index, step);
  BasicBlock* latch = builder.GetInsertBlock();
  BasicBlock* after = new_block(builder);
  builder.CreateCondBr(builder.CreateICmpSLT(next, end), loop, after);
  index->addIncoming(begin, before);
  index->addIncoming(next, latch);
  BranchInst::Create(loop, after, enters, before);

  builder.SetInsertPoint(after);
  PHINode* reached = builder.CreatePHI(begin->getType(), 2);
  reached->addIncoming(begin, before);
  reached->addIncoming(next, latch);
  return reached;
}

void emit_if(Builder& builder, Value* condition, function_ref<void()> then, function_ref<void()> otherwise) {
  BasicBlock* taken = new_block(builder);
  BasicBlock* other = new_block(builder);
  BasicBlock* after = new_block(builder);
  builder.CreateCondBr(condition, taken, other);
  builder.SetInsertPoint(taken);
  then();
  builder.CreateBr(after);
  builder.SetInsertPoint(other);
  if (otherwise) otherwise();
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
}

Values emit_choice(Builder& builder, Value* condition, function_ref<Values()> then, function_ref<Values()> otherwise) {
  std::array<std::pair<Values, BasicBlock*>, 2> sides;
  const auto emit_side = [&](unsigned side, function_ref<Values()> emit) {
    sides[side].first = emit();
    sides[side].second = builder.GetInsertBlock();
  };
  emit_if(builder, condition, [&] { emit_side(0, then); }, [&] { emit_side(1, otherwise); });
  Values chosen;
  for (const auto& [position, first] : enumerate(sides[0].first)) {
    PHINode* phi = builder.CreatePHI(first->getType(), 2);
    for (const auto& [values, from] : sides) phi->addIncoming(values[position], from);
    chosen.push_back(phi);
  }
  return chosen;
}

PHINode* count_trips(BasicBlock& header, const BasicBlock& before) {
  Builder builder(&header, header.begin());
  PHINode* trip = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.SetInsertPoint(header.getFirstInsertionPt());
  Value* next = builder.CreateNSWAdd(trip, builder.getInt64(1));
  for (BasicBlock* from : predecessors(&header)) trip->addIncoming(from == &before ? builder.getInt64(0) : next, from);
  return trip;
}

AllocaInst* emit_local(Builder& builder, Type* type, MaybeAlign alignment) {
  BasicBlock& start = builder.GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst* local = Builder(&start, start.begin()).CreateAlloca(type);
  if (alignment) local->setAlignment(*alignment);
  return local;
}

AllocaInst* emit_local_bytes(Builder& builder, std::uint64_t bytes, Align alignment) {
  return emit_local(builder, ArrayType::get(builder.getInt8Ty(), bytes), alignment);
}

Value* emit_min(Builder& builder, Value* left, Value* right) {
  return builder.CreateBinaryIntrinsic(Intrinsic::smin, left, right);
}

Value* emit_max(Builder& builder, Value* left, Value* right) {
  return builder.CreateBinaryIntrinsic(Intrinsic::smax, left, right);
}

Value* emit_divide_up(Builder& builder, Value* amount, Value* divisor) {
  return builder.CreateUDiv(builder.CreateAdd(amount, builder.CreateSub(divisor, builder.getInt64(1))), divisor);
}

SmallVector<Type*> types_of(ArrayRef<Value*> values) {
  return SmallVector<Type*>(map_range(values, [](const Value* value) { return value->getType(); }));
}

SmallVector<Value*> parameters_of(Function& function, unsigned first) {
  return SmallVector<Value*>(make_pointer_range(drop_begin(function.args(), first)));
}

SmallVector<Instruction*> snapshot(Function& function) {
  return SmallVector<Instruction*>(make_pointer_range(instructions(function)));
}

bool replace_instructions(Function& function, function_ref<Value*(Builder&, Instruction&)> replacement) {
  bool changed = false;
  for (Instruction* instruction : snapshot(function)) {
    Builder builder(instruction);
    if (Value* result = replacement(builder, *instruction)) {
      if (!instruction->use_empty()) instruction->replaceAllUsesWith(result);
      instruction->eraseFromParent();
      changed = true;
    }
  }
  return changed;
}

Function* copy_of(Function& function) {
  // LLVM would rename the alias scopes, which hold for the whole kernel.
  ValueToValueMapTy map;
  for (const Instruction& instruction : instructions(function))
    for (const unsigned kind : {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias})
      if (const MDNode* scopes = instruction.getMetadata(kind))
        for (Metadata* scope : scopes->operands()) map.MD()[scope].reset(scope);
  return CloneFunction(&function, map);
}

Function* copy_with_parameters(Function& function, ArrayRef<Type*> parameters, ValueToValueMapTy& map) {
  Function* copy = Function::Create(FunctionType::get(function.getReturnType(), parameters, false),
                                    GlobalValue::InternalLinkage, function.getName(), function.getParent());
  for (Argument& parameter : function.args()) map[&parameter] = copy->getArg(parameter.getArgNo());
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(copy, &function, map, CloneFunctionChangeType::LocalChangesOnly, returns);
  return copy;
}

void make_pure(Function& function) {
  function.setDoesNotAccessMemory();
  for (const auto attribute : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::Speculatable})
    function.addFnAttr(attribute);
}

void forbid_loop_vectorizer(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
    loop->setLoopAlreadyUnrolled();
  }
}

void inline_calls(Function& function) {
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallBase>(&instruction)) calls.push_back(call);
  while (!calls.empty()) {
    CallBase* call = calls.pop_back_val();
    const Function* callee = call->getCalledFunction();
    if (callee == nullptr || callee->isDeclaration() || call->isNoInline()) continue;
    InlineFunctionInfo info;
    if (const InlineResult result = InlineFunction(*call, info); !result.isSuccess())
      throw std::logic_error(std::string("cannot inline: ") + result.getFailureReason());
    calls.append(info.InlinedCallSites);
  }
}

void inline_bodies(Function& function) {
  SmallSetVector<Function*, 8> functions;
  functions.insert(&function);
  for (std::size_t next = 0; next < functions.size(); ++next)
    for (Instruction& instruction : instructions(*functions[next]))
      if (auto* call = dyn_cast<CallBase>(&instruction); call != nullptr && call->getCalledFunction() != nullptr)
        functions.insert(call->getCalledFunction());

  const auto swap_names = [&] {
    for (const auto& [kind, name] :
         {std::pair{LLVMContext::MD_alias_scope, "vcc.scope"}, {LLVMContext::MD_noalias, "vcc.apart"}}) {
      for (Function* each : functions) {
        for (Instruction& instruction : instructions(*each)) {
          MDNode* hidden = instruction.getMetadata(name);
          instruction.setMetadata(name, instruction.getMetadata(kind));
          instruction.setMetadata(kind, hidden);
        }
      }
    }
  };
  swap_names();
  inline_calls(function);
  swap_names();
}

void emit_before(Instruction& place, function_ref<void(Builder&)> code) {
  BasicBlock* before = place.getParent();
  BasicBlock* after = before->splitBasicBlock(place.getIterator());
  before->getTerminator()->eraseFromParent();
  Builder builder(before);
  code(builder);
  builder.CreateBr(after);
}

}  // namespace vcc::compiler
