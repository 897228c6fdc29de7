#include "targets/hexagon/workarounds.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "passes/emit.hpp"

namespace vcc::targets::hexagon {

using namespace llvm;

namespace {

// Of the elements with which this many lanes fill a register.
unsigned filling_bits(unsigned lanes) { return std::clamp(bit_floor(1024 / lanes), 8U, 32U); }

bool is_mask(const Value* value) { return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1); }

// `a > b ? a : b` would become sfmax, which never picks a NaN and orders the two zeros.
Value* select_bits(passes::Builder& builder, SelectInst& select) {
  Type* bits = select.getType()->getWithNewType(builder.getIntNTy(select.getType()->getScalarSizeInBits()));
  return builder.CreateBitCast(
      builder.CreateSelect(select.getCondition(), builder.CreateBitCast(select.getTrueValue(), bits),
                           builder.CreateBitCast(select.getFalseValue(), bits)),
      select.getType());
}

// It has no pattern for a choice between two masks.
Value* combine_masks(passes::Builder& builder, SelectInst& select) {
  Value* condition = builder.CreateFreeze(select.getCondition());
  if (!condition->getType()->isVectorTy())
    condition = builder.CreateVectorSplat(cast<VectorType>(select.getType())->getElementCount(), condition);
  return builder.CreateOr(
      builder.CreateAnd(condition, builder.CreateFreeze(select.getTrueValue())),
      builder.CreateAnd(builder.CreateNot(condition), builder.CreateFreeze(select.getFalseValue())));
}

// It does not reduce a rotation's amount modulo the width. In this form it does not see one.
Value* shift_twice(passes::Builder& builder, IntrinsicInst& funnel) {
  Type* type = funnel.getType();
  Value* last_bit = ConstantInt::get(type, type->getScalarSizeInBits() - 1);
  Value* amount = builder.CreateAnd(funnel.getArgOperand(2), last_bit);
  Value* rest = builder.CreateSub(last_bit, amount);
  Value* high = funnel.getArgOperand(0);
  Value* low = funnel.getArgOperand(1);
  if (funnel.getIntrinsicID() == Intrinsic::fshl)
    return builder.CreateOr(builder.CreateShl(high, amount), builder.CreateLShr(builder.CreateLShr(low, rest), 1));
  return builder.CreateOr(builder.CreateShl(builder.CreateShl(high, rest), 1), builder.CreateLShr(low, amount));
}

// It packs a mask's lanes into an integer in the wrong order, so only a test for zero may be left to it.
bool needs_lane_order(const Instruction& instruction) {
  using namespace PatternMatch;
  return isa<BitCastInst>(instruction) && instruction.getType()->isIntegerTy() && is_mask(instruction.getOperand(0)) &&
         !all_of(instruction.users(), [](const User* user) {
           return match(user, m_ICmp(m_Value(), m_Zero())) && cast<ICmpInst>(user)->isEquality();
         });
}

Value* pack_through_memory(passes::Builder& builder, Value* mask, Type* result) {
  const unsigned lanes = result->getIntegerBitWidth();
  Type* cell = builder.getIntNTy(filling_bits(lanes));
  AllocaInst* cells = passes::emit_local(builder, FixedVectorType::get(cell, lanes));
  builder.CreateStore(builder.CreateZExt(mask, cells->getAllocatedType()), cells, /*isVolatile=*/true);
  Value* bits = ConstantInt::get(result, 0);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    Value* bit = builder.CreateLoad(cell, builder.CreateConstGEP1_32(cell, cells, lane), /*isVolatile=*/true);
    bits = builder.CreateOr(bits, builder.CreateShl(builder.CreateZExtOrTrunc(bit, result), lane));
  }
  return bits;
}

// It divides a part-filled vector lane by lane, and then takes minutes over the length of the code.
Value* divide_whole_vector(passes::Builder& builder, Instruction& division, Type* wider) {
  const bool is_signed = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  return builder.CreateTrunc(builder.CreateBinOp(static_cast<Instruction::BinaryOps>(division.getOpcode()),
                                                 builder.CreateIntCast(division.getOperand(0), wider, is_signed),
                                                 builder.CreateIntCast(division.getOperand(1), wider, is_signed)),
                             division.getType());
}

// Its "less, or unordered" of two doubles is false for a NaN, and it makes that from other comparisons by inverting a
// branch. So NaN is told from the bits.
Value* compare_without_nan(passes::Builder& builder, FCmpInst& compare) {
  const auto is_nan = [&](Value* number) {
    return builder.CreateICmpUGT(builder.CreateAnd(builder.CreateBitCast(number, builder.getInt64Ty()), INT64_MAX),
                                 builder.getInt64(std::uint64_t{0x7ff} << 52));
  };
  Value* left = compare.getOperand(0);
  Value* right = compare.getOperand(1);
  Value* unordered = builder.CreateOr(is_nan(left), is_nan(right));
  Value* ordered = builder.CreateFCmp(compare.getOrderedPredicate(), left, right);
  return FCmpInst::isUnordered(compare.getPredicate()) ? builder.CreateOr(unordered, ordered)
                                                       : builder.CreateAnd(builder.CreateNot(unordered), ordered);
}

Value* replacement(Instruction& instruction) {
  passes::Builder builder(&instruction);
  Type* type = instruction.getType();
  if (auto* select = dyn_cast<SelectInst>(&instruction)) {
    if (type->isFPOrFPVectorTy()) return select_bits(builder, *select);
    if (is_mask(select)) return combine_masks(builder, *select);
  }
  if (const auto* vector = dyn_cast<FixedVectorType>(type); vector != nullptr && instruction.isIntDivRem()) {
    const unsigned bits = filling_bits(vector->getNumElements());
    if (bits > type->getScalarSizeInBits())
      return divide_whole_vector(builder, instruction, type->getWithNewBitWidth(bits));
  }
  if (auto* compare = dyn_cast<FCmpInst>(&instruction);
      compare != nullptr && compare->getOperand(0)->getType()->isDoubleTy() &&
      is_contained({CmpInst::FCMP_ULT, CmpInst::FCMP_UGT, CmpInst::FCMP_OGE, CmpInst::FCMP_OLE},
                   compare->getPredicate()))
    return compare_without_nan(builder, *compare);
  if (needs_lane_order(instruction)) return pack_through_memory(builder, instruction.getOperand(0), type);
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (call != nullptr && is_contained({Intrinsic::fshl, Intrinsic::fshr}, call->getIntrinsicID()) &&
      !isa<Constant>(call->getArgOperand(2)) && isPowerOf2_32(type->getScalarSizeInBits()))
    return shift_twice(builder, *call);
  return nullptr;
}

}  // namespace

void avoid_generator_faults(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (Value* result = replacement(instruction)) {
      instruction.replaceAllUsesWith(result);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace vcc::targets::hexagon
