#include "compiler/codegen/workarounds/x86.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/codegen/workarounds/common.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// A 64-bit product of two 16-bit vectors becomes pmulhw, and what is left of the shift then brings in zeros where the
// product had its sign (llvm-project 219996). In 32 bits the shift is right.
Value* shift_narrow_product(Builder& builder, Instruction& shift) {
  using namespace PatternMatch;
  Value* product = nullptr;
  const APInt* amount = nullptr;
  Type* type = shift.getType();
  if (!type->isVectorTy() || type->getScalarSizeInBits() <= 32 ||
      !match(&shift, m_Shr(m_Value(product), m_APInt(amount))) || amount->uge(32) || amount->ule(16) ||
      !match(product, m_Mul(m_Value(), m_Value())) || ComputeMaxSignificantBits(product, shift.getDataLayout()) > 32)
    return nullptr;
  Value* narrow = builder.CreateTrunc(product, type->getWithNewBitWidth(32));
  Value* shifted = builder.CreateSExt(builder.CreateAShr(narrow, amount->getZExtValue()), type);
  if (shift.getOpcode() == Instruction::AShr) return shifted;
  return builder.CreateAnd(shifted, APInt::getAllOnes(amount->getBitWidth()).lshr(*amount));
}

// If fewer than 16 bytes are divided by a constant, shuffled and then multiplied, AVX2 gives zeros. In 16 bits it is
// right.
Value* divide_few_bytes(Builder& builder, Instruction& division) {
  auto* type = dyn_cast<FixedVectorType>(division.getType());
  if (!division.isIntDivRem() || type == nullptr || type->getScalarSizeInBits() != 8 || type->getNumElements() >= 16 ||
      !isa<Constant>(division.getOperand(1)))
    return nullptr;
  const auto operation = cast<BinaryOperator>(division).getOpcode();
  const auto extended = [&](unsigned operand) {
    return builder.CreateIntCast(division.getOperand(operand), type->getWithNewBitWidth(16),
                                 operation == Instruction::SDiv || operation == Instruction::SRem);
  };
  return builder.CreateTrunc(builder.CreateBinOp(operation, extended(0), extended(1)), type);
}

// A prologue is moved down to the first block that needs the frame. If the frame is 32 KiB or more, the loop that
// probes it then overwrites r11, even if that holds a value. Using the frame at once keeps the prologue first.
void keep_prologue_first(Function& function) {
  Builder builder(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateStore(builder.getInt8(0), emit_local(builder, builder.getInt8Ty()), /*isVolatile=*/true);
}

}  // namespace

void avoid_x86_faults(Function& function) {
  replace_instructions(function, shift_narrow_product);
  replace_instructions(function, divide_few_bytes);
  keep_prologue_first(function);
}

}  // namespace vcc::compiler
