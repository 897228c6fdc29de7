#include "compiler/transform/expand_quotients.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cmath>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Value* emit_dot(Builder& builder, Value* w, Value* x, Value* y, Value* z) {
  Value* first = builder.CreateFMul(w, x);
  return builder.CreateFAdd(first, builder.CreateFMul(y, z));
}

struct Fraction {
  std::array<Value*, 2> numerators;
  Value* denominator;
};

Fraction by_conjugate(Builder& builder, Value* a, Value* b, Value* c, Value* d) {
  return {{emit_dot(builder, a, c, b, d), emit_dot(builder, b, c, builder.CreateFNeg(a), d)},
          emit_dot(builder, c, c, d, d)};
}

// Smith's method divides through by the divisor's larger part first, so a small part of the dividend does not vanish.
Fraction by_ratio(Builder& builder, Value* a, Value* b, Value* c, Value* d) {
  Value* size_of_c = builder.CreateUnaryIntrinsic(Intrinsic::fabs, c);
  Value* is_steep = builder.CreateFCmpOLT(size_of_c, builder.CreateUnaryIntrinsic(Intrinsic::fabs, d));
  Value* larger = builder.CreateSelect(is_steep, d, c);
  Value* ratio = builder.CreateFDiv(builder.CreateSelect(is_steep, c, d), larger);
  Value* one = ConstantFP::get(ratio->getType(), 1);
  Value* scaled_c = builder.CreateSelect(is_steep, ratio, one);
  Value* scaled_d = builder.CreateSelect(is_steep, one, ratio);
  return {
      {emit_dot(builder, a, scaled_c, b, scaled_d), emit_dot(builder, b, scaled_c, builder.CreateFNeg(a), scaled_d)},
      emit_dot(builder, c, scaled_c, d, scaled_d)};
}

// It takes the steps that GCC's library takes, so that zeros get the same signs.
void expand_quotient(CallInst& call) {
  Builder builder(&call);
  Type* real = call.getArgOperand(0)->getType();
  const bool may_approximate = isa<FPMathOperator>(call) && call.hasApproxFunc();
  Type* work = may_approximate ? real : builder.getDoubleTy();
  const auto part = [&](unsigned position) { return builder.CreateFPExt(call.getArgOperand(position), work); };
  const auto [a, b, c, d] = std::array{part(0), part(1), part(2), part(3)};
  const auto [numerators, denominator] = (real->isDoubleTy() ? by_ratio : by_conjugate)(builder, a, b, c, d);
  Value* quotient = PoisonValue::get(call.getType());
  for (const auto& [position, numerator] : enumerate(numerators)) {
    Value* value = builder.CreateFPTrunc(builder.CreateFDiv(numerator, denominator), real);
    quotient = quotient->getType()->isVectorTy()
                   ? builder.CreateInsertElement(quotient, value, position)
                   : builder.CreateInsertValue(quotient, value, static_cast<unsigned>(position));
  }

  const double largest = std::ldexp(1.0, APFloat::semanticsMaxExponent(work->getFltSemantics()) / 2);
  const auto is_moderate = [&](Value* x, Value* y) {
    Value* square = emit_dot(builder, x, x, y, y);
    Value* above = builder.CreateFCmpOGT(square, ConstantFP::get(work, 1 / largest));
    return builder.CreateAnd(above, builder.CreateFCmpOLT(square, ConstantFP::get(work, largest)));
  };
  Value* is_zero = builder.CreateFCmpOEQ(a, ConstantFP::getZero(work));
  is_zero = builder.CreateAnd(is_zero, builder.CreateFCmpOEQ(b, ConstantFP::getZero(work)));
  Value* is_safe = builder.CreateOr(is_moderate(a, b), is_zero);
  is_safe = builder.CreateAnd(is_safe, is_moderate(c, d));

  BasicBlock* before = call.getParent();
  Instruction* rare = SplitBlockAndInsertIfThen(builder.CreateNot(is_safe), &call, false,
                                                MDBuilder(call.getContext()).createUnlikelyBranchWeights());
  PHINode* result = Builder(&call).CreatePHI(call.getType(), 2);
  call.replaceAllUsesWith(result);
  call.moveBefore(rare->getIterator());
  result->addIncoming(quotient, before);
  result->addIncoming(&call, rare->getParent());
}

}  // namespace

void expand_quotients(Function& function) {
  for (const StringRef name : {"__divsc3", "__divdc3"})
    for (CallInst* call : calls_to(function, name)) expand_quotient(*call);
}

}  // namespace vcc::compiler
