#include "compiler/widen/wide_values.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/widen/private_memory.hpp"
#include "compiler/widen/shuffles.hpp"
#include "edf/machine.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Alias facts hold for all the lanes, as they did for each. Facts about the loaded value do not hold in idle ones.
Instruction* with_alias_facts(Instruction* wide, const Instruction& original) {
  wide->copyMetadata(original, {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  return wide;
}

void emit_prefetch(Builder& builder, Value* address, std::uint64_t ahead) {
  builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::prefetch,
                          {builder.CreatePtrAdd(address, builder.getInt64(ahead)), builder.getInt32(0),
                           builder.getInt32(3), builder.getInt32(1)});
}

}  // namespace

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
  if (streaming_ != nullptr && mask.empty() && isa<StoreInst>(instruction) &&
      instruction.hasMetadata(LLVMContext::MD_nontemporal))
    return emit_streaming_store(cast<StoreInst>(instruction));
  if (mask.empty() && instruction.hasMetadata(across_rows_mark))
    return emit_transposed_load(cast<LoadInst>(instruction));
  const Variance variance = variances_.of(&instruction);
  define(&instruction, for_copies(variance, [&](unsigned copy) {
    if (!variance.varying) return emit_scalar(instruction, copy);
    Value* active = !mask.empty() && needs_mask(instruction) ? mask[copy] : nullptr;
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
  if (auto* load = dyn_cast<LoadInst>(&instruction)) return emit_load(*load, copy, mask);
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return emit_store(*store, copy, mask);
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

Value* WideValues::lowest_address(Instruction& access, unsigned copy) {
  Value* address = getLoadStorePointerOperand(&access);
  const std::int64_t stride = variances_.of(address).stride;
  if (stride > 0) return held(address, copy);
  return builder_.CreatePtrAdd(held(address, copy),
                               ConstantInt::getSigned(builder_.getInt64Ty(), stride * (grid_.lanes - 1)));
}

Value* WideValues::emit_load(LoadInst& load, unsigned copy, Value* mask) {
  Type* type = vector_type(load.getType());
  const std::uint64_t size = access_size(load);
  const Align alignment = commonAlignment(load.getAlign(), size);
  const Access access = variances_.access(load);
  if (access == Access::Gather)
    return with_alias_facts(builder_.CreateMaskedGather(type, vector(load.getPointerOperand(), copy), alignment, mask,
                                                        Constant::getNullValue(type)),
                            load);

  // Element n of the span belongs to lane n / step, if to any. What lies between two lanes' cells is safe to read.
  const auto step =
      static_cast<unsigned>(std::abs(variances_.of(load.getPointerOperand()).stride) / static_cast<std::int64_t>(size));
  Value* address = lowest_address(load, copy);
  if (access == Access::Interleaved && mask == nullptr) {
    return load_interleaved(builder_, grid_.lanes, step, [&](unsigned first, unsigned count) {
      Value* piece = builder_.CreatePtrAdd(address, builder_.getInt64(first * size));
      return with_alias_facts(builder_.CreateAlignedLoad(FixedVectorType::get(load.getType(), count), piece, alignment),
                              load);
    });
  }
  const unsigned span = (grid_.lanes - 1) * step + 1;
  SmallVector<int> element_of_lane;
  SmallVector<int> lane_of_element(span, static_cast<int>(grid_.lanes));
  for (unsigned position = 0; position < grid_.lanes; ++position) {
    element_of_lane.push_back(static_cast<int>(access == Access::Reversed ? span - 1 - position : position * step));
    lane_of_element[element_of_lane.back()] = static_cast<int>(position);
  }
  Type* span_type = FixedVectorType::get(load.getType(), span);
  Instruction* loaded = nullptr;
  if (mask == nullptr || load.hasMetadata(always_valid_mark)) {
    loaded = builder_.CreateAlignedLoad(span_type, address, alignment);
  } else {
    if (access != Access::Consecutive)
      mask = builder_.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()), lane_of_element);
    loaded = builder_.CreateMaskedLoad(span_type, address, alignment, mask, Constant::getNullValue(span_type));
  }
  with_alias_facts(loaded, load);
  const bool starts_line = copy % grid_.interleave * size * grid_.lanes % edf::cache_line == 0 &&
                           size * grid_.lanes * grid_.interleave >= edf::cache_line;
  if (options_.prefetch != 0 && access == Access::Consecutive && starts_line && mask == nullptr &&
      !load.hasMetadata(always_valid_mark) && variances_.flow().loops().getLoopFor(load.getParent()) == nullptr)
    emit_prefetch(builder_, address, options_.prefetch);
  return access == Access::Consecutive ? loaded : builder_.CreateShuffleVector(loaded, element_of_lane);
}

// Each lane loads its cells of all the rows as one vector.
void WideValues::emit_transposed_load(LoadInst& load) {
  const std::uint64_t size = access_size(load);
  Type* type = FixedVectorType::get(load.getType(), grid_.rows);
  Copies copies(grid_.copies());
  for (unsigned part = 0; part < grid_.interleave; ++part) {
    SmallVector<Value*> columns;
    for (unsigned position = 0; position < grid_.lanes; ++position) {
      Value* address = lane(load.getPointerOperand(), part, builder_.getInt32(position));
      columns.push_back(
          with_alias_facts(builder_.CreateAlignedLoad(type, address, commonAlignment(load.getAlign(), size)), load));
      if (options_.transposed_prefetch != 0) emit_prefetch(builder_, address, options_.transposed_prefetch);
    }
    for (const auto& [row, cells] : enumerate(transpose(builder_, columns)))
      copies[row * grid_.interleave + part] = cells;
  }
  define(&load, copies);
}

Value* WideValues::emit_store(StoreInst& store, unsigned copy, Value* mask) {
  Value* value = vector(store.getValueOperand(), copy);
  const std::uint64_t size = access_size(store);
  const Align alignment = commonAlignment(store.getAlign(), size);
  const Access access = variances_.access(store);
  if (access == Access::Gather)
    return with_alias_facts(
        builder_.CreateMaskedScatter(value, vector(store.getPointerOperand(), copy), alignment, mask), store);

  Value* address = lowest_address(store, copy);
  if (access == Access::Reversed) {
    value = builder_.CreateVectorReverse(value);
    if (mask != nullptr) mask = builder_.CreateVectorReverse(mask);
  }
  if (mask != nullptr) {
    if (!store.hasMetadata(always_valid_mark))
      return with_alias_facts(builder_.CreateMaskedStore(value, address, alignment, mask), store);
    value = builder_.CreateSelect(mask, value, builder_.CreateAlignedLoad(value->getType(), address, alignment));
  }
  return with_alias_facts(builder_.CreateAlignedStore(value, address, alignment), store);
}

// One test serves all the copies, since a branch between them would keep their work from overlapping.
void WideValues::emit_streaming_store(StoreInst& store) {
  const std::uint64_t bytes = std::min<std::uint64_t>(access_size(store) * grid_.lanes, edf::cache_line);
  Value* address = builder_.getInt64(0);
  for (unsigned row = 0; row < grid_.rows; ++row)
    address = builder_.CreateOr(
        builder_.CreatePtrToInt(held(store.getPointerOperand(), row * grid_.interleave), builder_.getInt64Ty()),
        address);
  const auto emit_all = [&](bool streamed) {
    for_copies(variances_.of(&store), [&](unsigned copy) {
      auto* wide = cast<StoreInst>(emit_store(store, copy, nullptr));
      if (streamed) wide->setAlignment(Align(bytes));
      if (streamed) wide->copyMetadata(store, {LLVMContext::MD_nontemporal});
      return wide;
    });
  };
  emit_if(
      builder_, builder_.CreateAnd(streaming_, builder_.CreateIsNull(builder_.CreateAnd(address, bytes - 1))),
      [&] { emit_all(true); }, [&] { emit_all(false); });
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
