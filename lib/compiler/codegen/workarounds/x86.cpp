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

// A prologue is moved down to the first block that needs the frame. If the frame is 32 KiB or more, the loop that
// probes it then overwrites r11, even if that holds a value. Using the frame at once keeps the prologue first.
void keep_prologue_first(Function& function) {
  Builder builder(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateStore(builder.getInt8(0), emit_local(builder, builder.getInt8Ty()), /*isVolatile=*/true);
}

}  // namespace

void avoid_x86_faults(Function& function) {
  replace_instructions(function, shift_narrow_product);
  keep_prologue_first(function);
}

}  // namespace vcc::compiler
