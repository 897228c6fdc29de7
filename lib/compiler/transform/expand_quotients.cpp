#include "compiler/transform/expand_quotients.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cmath>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

void expand_quotient(CallInst& call) {
  Builder builder(&call);
  Type* real = call.getArgOperand(0)->getType();
  // Products of floats are exact in a double, as in the library.
  const bool may_approximate = isa<FPMathOperator>(call) && call.hasApproxFunc();
  Type* work = may_approximate ? real : builder.getDoubleTy();
  const auto part = [&](unsigned position) { return builder.CreateFPExt(call.getArgOperand(position), work); };
  const auto [a, b, c, d] = std::array{part(0), part(1), part(2), part(3)};
  const auto dot = [&](Value* w, Value* x, Value* y, Value* z) {
    Value* first = builder.CreateFMul(w, x);
    return builder.CreateFAdd(first, builder.CreateFMul(y, z));
  };
  Value* divisor = dot(c, c, d, d);
  Value* size = dot(a, a, b, b);
  const std::array sums{dot(a, c, b, d), dot(b, c, builder.CreateFNeg(a), d)};
  Value* quotient = PoisonValue::get(call.getType());
  for (const auto& [position, sum] : enumerate(sums)) {
    Value* value = builder.CreateFPTrunc(builder.CreateFDiv(sum, divisor), real);
    quotient = quotient->getType()->isVectorTy()
                   ? builder.CreateInsertElement(quotient, value, position)
                   : builder.CreateInsertValue(quotient, value, static_cast<unsigned>(position));
  }

  const double largest = std::ldexp(1.0, APFloat::semanticsMaxExponent(work->getFltSemantics()) / 2);
  const auto is_moderate = [&](Value* square) {
    Value* above = builder.CreateFCmpOGT(square, ConstantFP::get(work, 1 / largest));
    return builder.CreateAnd(above, builder.CreateFCmpOLT(square, ConstantFP::get(work, largest)));
  };
  Value* is_zero = builder.CreateFCmpOEQ(a, ConstantFP::getZero(work));
  is_zero = builder.CreateAnd(is_zero, builder.CreateFCmpOEQ(b, ConstantFP::getZero(work)));
  Value* is_safe = builder.CreateOr(is_moderate(size), is_zero);
  is_safe = builder.CreateAnd(is_safe, is_moderate(divisor));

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
