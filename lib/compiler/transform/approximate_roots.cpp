#include "compiler/transform/approximate_roots.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

Value* emit_inverse_root(Builder& builder, Value* x) {
  Type* type = x->getType();
  auto* estimator = cast<Function>(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(inverse_root_name, type, type).getCallee());
  make_pure(*estimator);
  Value* estimate = builder.CreateCall(estimator, x);
  Value* root = builder.CreateFMul(x, estimate);
  Value* error = builder.CreateFMA(builder.CreateFNeg(root), estimate, ConstantFP::get(type, 1));
  Value* refined = builder.CreateFMA(builder.CreateFMul(estimate, ConstantFP::get(type, 0.5)), error, estimate);
  // The estimate is exact for zero and infinity, where the step gives NaN.
  return builder.CreateSelect(builder.CreateFCmpORD(root, root), refined, estimate);
}

Value* multiply_by_inverse_root(Builder& builder, Instruction& division) {
  if (division.getOpcode() != Instruction::FDiv || !division.getType()->isFloatTy() || !division.hasApproxFunc() ||
      !division.hasAllowReciprocal())
    return nullptr;
  Value* x = nullptr;
  const bool is_root = match(division.getOperand(1), m_Sqrt(m_Value(x)));
  if (!is_root && !match(division.getOperand(1), m_c_FMul(m_Sqrt(m_Value(x)), m_Deferred(x)))) return nullptr;
  Value* inverse = emit_inverse_root(builder, x);
  if (!is_root) inverse = builder.CreateFMul(builder.CreateFMul(inverse, inverse), inverse);
  return match(division.getOperand(0), m_FPOne()) ? inverse
                                                  : builder.CreateFMulFMF(division.getOperand(0), inverse, &division);
}

}  // namespace

void approximate_roots(Function& function, Optimizer& optimizer) {
  if (replace_instructions(function, multiply_by_inverse_root)) optimizer.run(function, "early-cse,adce");
}

}  // namespace vcc::compiler
