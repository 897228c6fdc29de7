#include "compiler/widen/wide_values.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/lane_builtins.hpp"
#include "compiler/widen/access_methods.hpp"
#include "compiler/widen/shuffles.hpp"

namespace vcc::compiler {

using namespace llvm;

Type* WideValues::vector_type(Type* element) const {
  if (fits_in_lanes(element)) return FixedVectorType::get(element, grid_.lanes);
  return ArrayType::get(element, grid_.lanes);
}

Type* WideValues::held_type(const Value* value) const {
  return variances_.of(value).varying ? vector_type(value->getType()) : value->getType();
}

Value* WideValues::held(Value* value, unsigned copy) const {
  return isa<Instruction, Argument>(value) ? values_.at(value)[copy] : value;
}

Value* WideValues::vector(Value* value, unsigned copy) {
  const Variance variance = variances_.of(value);
  Value* first = held(value, copy);
  if (variance.varying) return first;
  if (variance.stride == 0) return builder_.CreateVectorSplat(grid_.lanes, first);
  const bool pointer = value->getType()->isPointerTy();
  Type* integer = pointer ? builder_.getInt64Ty() : value->getType();
  SmallVector<Constant*> steps;
  for (unsigned position = 0; position < grid_.lanes; ++position)
    steps.push_back(ConstantInt::get(
        integer,
        APInt(64, static_cast<std::uint64_t>(variance.stride) * position).trunc(integer->getIntegerBitWidth())));
  if (pointer) return builder_.CreatePtrAdd(first, ConstantVector::get(steps));
  return builder_.CreateAdd(builder_.CreateVectorSplat(grid_.lanes, first), ConstantVector::get(steps));
}

Value* WideValues::lane(Value* value, unsigned copy, Value* position) {
  if (variances_.of(value).same_in_lanes()) return held(value, copy);
  if (fits_in_lanes(value->getType())) return builder_.CreateExtractElement(vector(value, copy), position);
  return builder_.CreateExtractValue(held(value, copy),
                                     static_cast<unsigned>(cast<ConstantInt>(position)->getZExtValue()));
}

void WideValues::define(const Value* value, Copies copies) {
  for (Value* copy : copies)
    if (value->hasName() && isa<Instruction>(copy) && !copy->hasName()) copy->setName(value->getName());
  values_[value] = std::move(copies);
}

Copies WideValues::for_copies(const Variance& variance, function_ref<Value*(unsigned)> make) const {
  Copies copies;
  for (unsigned copy = 0; copy < grid_.copies(); ++copy) {
    const unsigned first = (variance.by_row ? copy / grid_.interleave * grid_.interleave : 0) +
                           (variance.by_part ? copy % grid_.interleave : 0);
    copies.push_back(first == copy ? make(copy) : copies[first]);
  }
  return copies;
}

Value* WideValues::any(const Copies& mask) {
  Value* lanes = mask.front();
  for (Value* other : drop_begin(mask))
    if (other != mask.front()) lanes = builder_.CreateOr(lanes, other);
  return builder_.CreateIsNotNull(builder_.CreateBitCast(lanes, builder_.getIntNTy(grid_.lanes)));
}

void WideValues::emit(Instruction& instruction, const Copies& mask) {
  if (callee_name(instruction) == fail_if_name) return emit_failure(cast<CallInst>(instruction), mask);
  const Variance variance = variances_.of(&instruction);
  const LaneBuiltin builtin = lane_builtin(instruction);
  define(&instruction, for_copies(variance, [&](unsigned copy) {
    if (builtin == LaneBuiltin::AnyLane)
      return builder_.CreateFreeze(lane(instruction.getOperand(0), 0, builder_.getInt32(0)));
    if (builtin == LaneBuiltin::FirstLane || builtin == LaneBuiltin::Greatest)
      return emit_key(cast<CallInst>(instruction), mask);
    if (builtin == LaneBuiltin::NonNegative)
      return variance.varying ? vector(instruction.getOperand(0), copy) : held(instruction.getOperand(0), copy);
    if (!variance.varying) return emit_scalar(instruction, copy);
    Value* active = !mask.empty() && needs_mask(instruction) ? mask[copy] : nullptr;
    if (is_ticket(&instruction, variances_)) return emit_tickets(cast<AtomicRMWInst>(instruction), copy, active);
    return is_per_lane(instruction) ? emit_per_lane(instruction, copy, active) : emit_vector(instruction, copy, active);
  }));
}

Value* WideValues::emit_scalar(Instruction& instruction, unsigned copy) {
  if (callee_name(instruction) == lane_name) return builder_.getInt64(0);
  if (const auto* local = dyn_cast<AllocaInst>(&instruction))
    return emit_local(builder_, local->getAllocatedType(), local->getAlign());

  // Lane 0 may be idle, so promises about its operands do not hold. The other lanes' values are derived from its.
  const bool derived =
      any_of(instruction.operands(), [&](const Value* operand) { return variances_.of(operand).stride != 0; });
  if (derived && instruction.getOpcode() == Instruction::Or)
    return builder_.CreateAdd(held(instruction.getOperand(0), copy), held(instruction.getOperand(1), copy));
  Instruction* scalar = instruction.clone();
  for (Use& operand : scalar->operands()) operand.set(held(operand, copy));
  if (derived) scalar->dropPoisonGeneratingAnnotations();
  if (!needs_mask(instruction)) scalar->dropUBImplyingAttrsAndMetadata();
  scalar->setMetadata(LLVMContext::MD_nontemporal, nullptr);
  return builder_.Insert(scalar);
}

Value* WideValues::emit_per_lane(Instruction& instruction, unsigned copy, Value* mask) {
  const bool has_result = !instruction.use_empty();
  Value* results = has_result ? PoisonValue::get(vector_type(instruction.getType())) : nullptr;
  for (unsigned position = 0; position < grid_.lanes; ++position) {
    Value* updated = results;
    BasicBlock* active = nullptr;
    const auto emit_lane = [&] {
      Instruction* scalar = instruction.clone();
      for (Use& operand : scalar->operands()) operand.set(lane(operand, copy, builder_.getInt32(position)));
      if (mask == nullptr) scalar->dropUBImplyingAttrsAndMetadata();
      builder_.Insert(scalar);
      active = builder_.GetInsertBlock();
      if (!has_result) return;
      updated = results->getType()->isVectorTy() ? builder_.CreateInsertElement(results, scalar, position)
                                                 : builder_.CreateInsertValue(results, scalar, position);
    };
    if (mask == nullptr) {
      emit_lane();
    } else {
      emit_if(builder_, builder_.CreateExtractElement(mask, position), emit_lane);
      if (has_result) {
        PHINode* merged = builder_.CreatePHI(results->getType(), 2);
        for (BasicBlock* from : predecessors(builder_.GetInsertBlock()))
          merged->addIncoming(from == active ? updated : results, from);
        updated = merged;
      }
    }
    results = updated;
  }
  return results;
}

Value* WideValues::emit_vector(Instruction& instruction, unsigned copy, Value* mask) {
  if (auto* call = dyn_cast<CallInst>(&instruction)) return emit_call(*call, copy);
  if (instruction.isIntDivRem() && needs_mask(instruction)) return emit_division(instruction, copy, mask);

  // A scalar base lets a gather use an addressing mode, and a scalar condition picks whole vectors.
  const bool is_address = isa<GetElementPtrInst>(instruction);
  Instruction* wide = instruction.clone();
  wide->dropUnknownNonDebugMetadata();
  for (Use& operand : wide->operands()) {
    const bool may_be_scalar = is_address || (isa<SelectInst>(instruction) && operand.getOperandNo() == 0);
    operand.set(may_be_scalar && variances_.of(operand).same_in_lanes() ? held(operand, copy) : vector(operand, copy));
  }
  if (is_address && none_of(wide->operands(), [](const Value* operand) { return operand->getType()->isVectorTy(); }))
    wide->setOperand(0, vector(instruction.getOperand(0), copy));
  wide->mutateType(vector_type(instruction.getType()));
  return builder_.Insert(wide);
}

Value* WideValues::emit_call(CallInst& call, unsigned copy) {
  const Intrinsic::ID id = call.getIntrinsicID();
  SmallVector<Value*> operands;
  for (const Use& operand : call.args())
    operands.push_back(isVectorIntrinsicWithScalarOpAtArg(id, operand.getOperandNo(), nullptr) ? operand.get()
                                                                                               : vector(operand, copy));
  Type* result = vector_type(call.getType());
  if (id != Intrinsic::not_intrinsic)
    return builder_.CreateIntrinsic(result, id, operands, isa<FPMathOperator>(call) ? &call : nullptr);
  // The target defines the vector forms of its own math hooks.
  return builder_.CreateCall(call.getModule()->getOrInsertFunction((callee_name(call) + "." + Twine(grid_.lanes)).str(),
                                                                   FunctionType::get(result, types_of(operands), false),
                                                                   call.getCalledFunction()->getAttributes()),
                             operands);
}

Value* WideValues::emit_division(Instruction& division, unsigned copy, Value* mask) {
  Value* dividend = vector(division.getOperand(0), copy);
  Value* divisor = vector(division.getOperand(1), copy);
  const auto opcode = static_cast<Instruction::BinaryOps>(division.getOpcode());
  Type* type = divisor->getType();
  if (type->getScalarSizeInBits() > 32) {
    if (mask != nullptr) divisor = builder_.CreateSelect(mask, divisor, ConstantInt::get(type, 1));
    return builder_.CreateBinOp(opcode, builder_.CreateFreeze(dividend), divisor);
  }

  // Processors divide vectors only in floating point. With twice the bits, the quotient truncates to the right integer.
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Type* real = vector_type(type->getScalarSizeInBits() <= 8 ? builder_.getFloatTy() : builder_.getDoubleTy());
  const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
  Value* ratio =
      builder_.CreateFDiv(builder_.CreateCast(to_real, dividend, real), builder_.CreateCast(to_real, divisor, real));
  Value* quotient = builder_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, ratio, type);
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder_.CreateSub(dividend, builder_.CreateMul(quotient, divisor));
}

// One atomic takes the numbers of all the active lanes, which get them in order.
Value* WideValues::emit_tickets(AtomicRMWInst& atomic, unsigned copy, Value* mask) {
  Type* type = atomic.getType();
  const auto take = [&](Value* amount) {
    Value* counter = held(atomic.getPointerOperand(), copy);
    if (atomic.getSyncScopeID() != SyncScope::SingleThread)
      return static_cast<Value*>(builder_.CreateAtomicRMW(AtomicRMWInst::Add, counter, amount, atomic.getAlign(),
                                                          atomic.getOrdering(), atomic.getSyncScopeID()));
    Value* before = builder_.CreateAlignedLoad(type, counter, atomic.getAlign());
    builder_.CreateAlignedStore(builder_.CreateAdd(before, amount), counter, atomic.getAlign());
    return before;
  };
  Value* bits = mask != nullptr ? builder_.CreateBitCast(mask, builder_.getIntNTy(grid_.lanes))
                                : Constant::getAllOnesValue(builder_.getIntNTy(grid_.lanes));
  Value* amount = nullptr;
  Value* offsets = nullptr;
  if (variances_.of(atomic.getValOperand()).same_in_lanes()) {
    Value* step = held(atomic.getValOperand(), copy);
    Value* active = mask != nullptr ? mask : Constant::getAllOnesValue(vector_type(builder_.getInt1Ty()));
    amount = builder_.CreateMul(builder_.CreateZExtOrTrunc(builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, bits), type),
                                step);
    offsets = builder_.CreateMul(count_before(builder_, active, vector_type(type)),
                                 builder_.CreateVectorSplat(grid_.lanes, step));
  } else {
    Value* steps = vector(atomic.getValOperand(), copy);
    if (mask != nullptr) steps = builder_.CreateSelect(mask, steps, Constant::getNullValue(steps->getType()));
    Value* sums = running_sums(builder_, steps);
    amount = builder_.CreateExtractElement(sums, grid_.lanes - 1);
    offsets = builder_.CreateSub(sums, steps);
  }
  // With no lane here, the counter's address may be no address at all.
  const bool is_own =
      isa<AllocaInst, Argument>(atomic.getPointerOperand()) && atomic.getSyncScopeID() == SyncScope::SingleThread;
  Value* first = mask == nullptr || is_own
                     ? take(amount)
                     : emit_choice(
                           builder_, builder_.CreateIsNotNull(bits), [&] { return Values{take(amount)}; },
                           [&] { return Values{Constant::getNullValue(type)}; })
                           .front();
  Value* tickets = builder_.CreateAdd(builder_.CreateVectorSplat(grid_.lanes, first), offsets);
  first_tickets_[{&atomic, copy}] = first;
  return tickets;
}

Value* WideValues::first_active(Value* vector, Value* mask) {
  if (mask == nullptr) return builder_.CreateExtractElement(vector, std::uint64_t{0});
  Value* bits = builder_.CreateBitCast(mask, builder_.getIntNTy(grid_.lanes));
  Value* position =
      builder_.CreateAnd(builder_.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder_.getFalse()), grid_.lanes - 1);
  return builder_.CreateFreeze(builder_.CreateExtractElement(vector, position));
}

// The guess is tested by a branch, so the processor goes ahead with it long before the lanes' values are known.
Value* WideValues::emit_key(CallInst& call, const Copies& mask) {
  Value* value = call.getArgOperand(0);
  const bool greatest = lane_builtin(call) == LaneBuiltin::Greatest;
  const auto search = [&] { return Values{greatest ? emit_greatest(value, mask) : emit_first_lane(value, mask)}; };
  if (call.arg_size() == 1) return search().front();
  Value* guess = builder_.CreateFreeze(held(call.getArgOperand(1), 0));
  const auto any_is = [&](CmpInst::Predicate predicate) {
    return any(for_copies({true, 0, true, true}, [&](unsigned copy) {
      Value* lanes =
          builder_.CreateICmp(predicate, vector(value, copy), builder_.CreateVectorSplat(grid_.lanes, guess));
      return mask.empty() ? lanes : builder_.CreateAnd(mask[copy], lanes);
    }));
  };
  Value* is_right = any_is(CmpInst::ICMP_EQ);
  if (greatest) is_right = builder_.CreateAnd(is_right, builder_.CreateNot(any_is(CmpInst::ICMP_SGT)));
  BasicBlock* before = builder_.GetInsertBlock();
  Value* key = emit_choice(builder_, is_right, [&] { return Values{guess}; }, search).front();
  before->getTerminator()->setMetadata(LLVMContext::MD_prof, MDBuilder(call.getContext()).createLikelyBranchWeights());
  return key;
}

Value* WideValues::emit_first_lane(Value* value, const Copies& mask) {
  if (mask.empty()) return first_active(vector(value, 0), nullptr);
  Value* first = first_active(vector(value, 0), mask.front());
  for (unsigned copy = 1; copy < grid_.copies(); ++copy)
    first = builder_.CreateSelect(any({mask[copy]}), first_active(vector(value, copy), mask[copy]), first);
  return first;
}

Value* WideValues::emit_greatest(Value* value, const Copies& mask) {
  Value* greatest = nullptr;
  for (unsigned copy = 0; copy < grid_.copies(); ++copy) {
    Value* each = vector(value, copy);
    if (!mask.empty())
      each = builder_.CreateSelect(
          mask[copy], each,
          ConstantInt::get(each->getType(), APInt::getSignedMinValue(value->getType()->getIntegerBitWidth())));
    greatest = copy == 0 ? each : builder_.CreateBinaryIntrinsic(Intrinsic::smax, greatest, each);
  }
  return builder_.CreateIntMaxReduce(greatest, true);
}

// The first failing lane speaks for all.
void WideValues::emit_failure(CallInst& call, const Copies& mask) {
  const Variance variance = mask.empty() ? variances_.of(&call) : Variance{true, 0, true, true};
  const Copies failing = for_copies(variance, [&](unsigned copy) {
    Value* condition = vector(call.getArgOperand(0), copy);
    return mask.empty() ? condition : builder_.CreateLogicalAnd(mask[copy], condition);
  });
  emit_if(builder_, any(failing), [&] {
    SmallVector<Value*> operands(call.arg_size() - 1);
    for (unsigned copy = grid_.copies(); copy-- != 0;) {
      Value* bits = builder_.CreateBitCast(failing[copy], builder_.getIntNTy(grid_.lanes));
      Value* first = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder_.getTrue());
      for (const auto& [position, chosen] : enumerate(operands)) {
        Value* own = lane(call.getArgOperand(static_cast<unsigned>(position) + 1), copy, first);
        chosen = chosen == nullptr || chosen == own
                     ? own
                     : builder_.CreateSelect(builder_.CreateIsNotNull(bits), own, chosen);
      }
    }
    builder_.CreateCall(call.getModule()->getFunction(fail_name), operands);
  });
}

}  // namespace vcc::compiler
