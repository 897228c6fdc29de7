#include "compiler/transform/expand_powers.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

struct Progress {
  Value* product;
  Value* square;
  Value* bits;
};

Progress take_bit(Builder& builder, const Progress& before) {
  Value* is_set = builder.CreateIsNotNull(builder.CreateAnd(before.bits, 1));
  return {builder.CreateSelect(is_set, builder.CreateFMul(before.product, before.square), before.product),
          builder.CreateFMul(before.square, before.square), builder.CreateLShr(before.bits, 1)};
}

// Most exponents are small, and straight code lets an outer loop keep the squares of a base that does not change.
constexpr unsigned straight_bits = 4;

Value* emit_power(Builder& builder, Instruction& call) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
  if (intrinsic == nullptr || intrinsic->getIntrinsicID() != Intrinsic::powi || call.getType()->isVectorTy())
    return nullptr;
  Value* exponent = call.getOperand(1);
  Value* one = ConstantFP::get(call.getType(), 1);
  Progress first{one, call.getOperand(0), builder.CreateBinaryIntrinsic(Intrinsic::abs, exponent, builder.getFalse())};
  for (unsigned bit = 0;
       bit < straight_bits || (isa<ConstantInt>(first.bits) && !cast<ConstantInt>(first.bits)->isZero()); ++bit)
    first = take_bit(builder, first);

  BasicBlock* before = call.getParent();
  BasicBlock* after = before->splitBasicBlock(&call);
  BasicBlock* loop = BasicBlock::Create(call.getContext(), "", before->getParent(), after);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  builder.CreateCondBr(builder.CreateIsNull(first.bits), after, loop);

  builder.SetInsertPoint(loop);
  const auto carry = [&](Value* start) {
    PHINode* phi = builder.CreatePHI(start->getType(), 2);
    phi->addIncoming(start, before);
    return phi;
  };
  const std::array phis{carry(first.product), carry(first.square), carry(first.bits)};
  const Progress next = take_bit(builder, take_bit(builder, {phis[0], phis[1], phis[2]}));
  for (const auto& [phi, value] : zip(phis, std::array{next.product, next.square, next.bits}))
    phi->addIncoming(value, loop);
  builder.CreateCondBr(builder.CreateIsNull(next.bits), after, loop);

  builder.SetInsertPoint(&call);
  PHINode* product = carry(first.product);
  product->addIncoming(next.product, loop);
  return builder.CreateSelect(builder.CreateIsNeg(exponent), builder.CreateFDiv(one, product), product);
}

}  // namespace

void expand_powers(Function& function) { replace_instructions(function, emit_power); }

}  // namespace vcc::compiler
