#include "compiler/codegen/workarounds/hexagon.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsHexagon.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/codegen/workarounds/common.hpp"

namespace vcc::compiler::hexagon {

using namespace llvm;

namespace {

// Of the elements with which this many lanes fill a register.
unsigned filling_bits(unsigned lanes) { return std::clamp(bit_floor(1024 / lanes), 8U, 32U); }

bool is_mask(const Value* value) { return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1); }

// It has no pattern for a choice between two masks (llvm-project 206353).
Value* combine_masks(Builder& builder, SelectInst& select) {
  Value* condition = builder.CreateFreeze(select.getCondition());
  if (!condition->getType()->isVectorTy())
    condition = builder.CreateVectorSplat(cast<VectorType>(select.getType())->getElementCount(), condition);
  return builder.CreateOr(
      builder.CreateAnd(condition, builder.CreateFreeze(select.getTrueValue())),
      builder.CreateAnd(builder.CreateNot(condition), builder.CreateFreeze(select.getFalseValue())));
}

// It does not reduce a rotation's amount modulo the width (llvm-project 205489, 183669). In this form it does not see
// one.
Value* shift_twice(Builder& builder, IntrinsicInst& funnel) {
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

// It would find a rotation in two shifts that InstCombine has left apart, but not where one is the instruction itself.
Value* shift_opaquely(Builder& builder, Instruction& shift) {
  const auto instruction =
      shift.getType()->isIntegerTy(32) ? Intrinsic::hexagon_S2_lsr_r_r : Intrinsic::hexagon_S2_lsr_r_p;
  return builder.CreateIntrinsic(instruction,
                                 {shift.getOperand(0), builder.CreateTrunc(shift.getOperand(1), builder.getInt32Ty())});
}

bool is_only_tested_for_zero(const Instruction& bits) {
  using namespace PatternMatch;
  return all_of(bits.users(), [](const User* user) {
    return match(user, m_ICmp(m_Value(), m_Zero())) && cast<ICmpInst>(user)->isEquality();
  });
}

// 1 if any lane is set, and otherwise 0.
Value* test_as_bytes(Builder& builder, Value* mask, Type* result) {
  Type* cells = mask->getType()->getWithNewBitWidth(filling_bits(result->getIntegerBitWidth()));
  Value* bytes = builder.CreateBitCast(builder.CreateSExt(mask, cells), FixedVectorType::get(builder.getInt8Ty(), 128));
  return builder.CreateZExt(
      builder.CreateIsNotNull(builder.CreateBitCast(builder.CreateIsNotNull(bytes), builder.getInt128Ty())), result);
}

Value* pack_through_memory(Builder& builder, Value* mask, Type* result) {
  const unsigned lanes = result->getIntegerBitWidth();
  Type* cell = builder.getIntNTy(filling_bits(lanes));
  AllocaInst* cells = emit_local(builder, FixedVectorType::get(cell, lanes));
  builder.CreateStore(builder.CreateZExt(mask, cells->getAllocatedType()), cells, /*isVolatile=*/true);
  Value* bits = ConstantInt::get(result, 0);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    Value* bit = builder.CreateLoad(cell, builder.CreateConstGEP1_32(cell, cells, lane), /*isVolatile=*/true);
    bits = builder.CreateOr(bits, builder.CreateShl(builder.CreateZExtOrTrunc(bit, result), lane));
  }
  return bits;
}

// It makes an integer of a mask as if each lane were a byte, so lanes are repeated and the last ones are lost
// (llvm-project 199283).
Value* pack_mask(Builder& builder, Instruction& bits) {
  const bool fills_register = is_contained({32U, 64U, 128U}, bits.getType()->getIntegerBitWidth());
  const auto pack = fills_register && is_only_tested_for_zero(bits) ? test_as_bytes : pack_through_memory;
  return pack(builder, bits.getOperand(0), bits.getType());
}

// It divides a part-filled vector lane by lane, and then takes minutes over the length of the code.
Value* divide_whole_vector(Builder& builder, Instruction& division, Type* wider) {
  const bool is_signed = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  return builder.CreateTrunc(builder.CreateBinOp(static_cast<Instruction::BinaryOps>(division.getOpcode()),
                                                 builder.CreateIntCast(division.getOperand(0), wider, is_signed),
                                                 builder.CreateIntCast(division.getOperand(1), wider, is_signed)),
                             division.getType());
}

// Its "less, or unordered" of two doubles is false for a NaN, and it makes that from other comparisons by inverting a
// branch. So NaN is told from the bits.
Value* compare_without_nan(Builder& builder, FCmpInst& compare) {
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

// HVX's comparisons of floats know nothing of NaN, and tell the two zeros apart (llvm-project 220983, 211570). So the
// bits are compared, as integers that have the numbers' order.
Value* compare_as_integers(Builder& builder, FCmpInst& compare) {
  Type* type = compare.getOperand(0)->getType()->getWithNewType(builder.getInt32Ty());
  Value* unordered = ConstantInt::getFalse(compare.getType());
  std::array<Value*, 2> ranks{};
  for (const auto& [rank, number] : zip(ranks, compare.operands())) {
    Value* bits = builder.CreateBitCast(number, type);
    Value* magnitude = builder.CreateAnd(bits, INT32_MAX);
    unordered = builder.CreateOr(builder.CreateICmpSGT(magnitude, ConstantInt::get(type, 0x7f800000)), unordered);
    rank = builder.CreateSelect(builder.CreateIsNeg(bits), builder.CreateNeg(magnitude), magnitude);
  }
  Value* holds = ConstantInt::getFalse(compare.getType());
  for (const auto& [real, whole] : {std::pair{CmpInst::FCMP_OEQ, CmpInst::ICMP_EQ},
                                    {CmpInst::FCMP_OGT, CmpInst::ICMP_SGT},
                                    {CmpInst::FCMP_OLT, CmpInst::ICMP_SLT}})
    if ((compare.getPredicate() & real) != 0)
      holds = builder.CreateOr(builder.CreateICmp(whole, ranks[0], ranks[1]), holds);
  return (compare.getPredicate() & CmpInst::FCMP_UNO) != 0 ? builder.CreateOr(unordered, holds)
                                                           : builder.CreateAnd(builder.CreateNot(unordered), holds);
}

Value* replacement(Builder& builder, Instruction& instruction) {
  Type* type = instruction.getType();
  if (auto* select = dyn_cast<SelectInst>(&instruction)) {
    // `a > b ? a : b` would become sfmax, which never picks a NaN and orders the two zeros (llvm-project 210132).
    if (type->isFPOrFPVectorTy()) return select_bits(builder, *select);
    if (is_mask(select)) return combine_masks(builder, *select);
  }
  if (auto* compare = dyn_cast<FCmpInst>(&instruction);
      compare != nullptr && is_mask(compare) && compare->getOperand(0)->getType()->getScalarType()->isFloatTy())
    return compare_as_integers(builder, *compare);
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
  // Of a lane that is cut to one bit, it tests the lowest bit of every byte, and each of those then picks for that
  // byte.
  if (isa<TruncInst>(instruction) && is_mask(&instruction))
    return builder.CreateIsNotNull(builder.CreateAnd(instruction.getOperand(0), 1));
  if (isa<BitCastInst>(instruction) && type->isIntegerTy() && is_mask(instruction.getOperand(0)))
    return pack_mask(builder, instruction);
  if (instruction.getOpcode() == Instruction::LShr && !isa<Constant>(instruction.getOperand(1)) &&
      (type->isIntegerTy(32) || type->isIntegerTy(64)))
    return shift_opaquely(builder, instruction);
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (call != nullptr && is_contained({Intrinsic::fshl, Intrinsic::fshr}, call->getIntrinsicID()) &&
      !isa<Constant>(call->getArgOperand(2)) && isPowerOf2_32(type->getScalarSizeInBits()))
    return shift_twice(builder, *call);
  return nullptr;
}

}  // namespace

void avoid_generator_faults(Function& function) { replace_instructions(function, replacement); }

}  // namespace vcc::compiler::hexagon
