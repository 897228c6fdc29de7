#include "compiler/codegen/x86_instructions.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// vscalef, on as many 512-bit vectors as the operands fill.
Value* emit_scale(Builder& builder, Value* value, Value* exponent) {
  Type* type = value->getType();
  if (!type->isVectorTy())
    return builder.CreateExtractElement(
        emit_scale(builder, builder.CreateVectorSplat(1, value), builder.CreateVectorSplat(1, exponent)),
        std::uint64_t{0});
  const unsigned count = cast<FixedVectorType>(type)->getNumElements();
  const unsigned full = 512 / type->getScalarSizeInBits();
  const Intrinsic::ID id =
      full == 16 ? Intrinsic::x86_avx512_mask_scalef_ps_512 : Intrinsic::x86_avx512_mask_scalef_pd_512;
  constexpr unsigned current_rounding = 4;
  SmallVector<Value*> pieces;
  for (unsigned first = 0; first < count; first += full) {
    const unsigned used = std::min(full, count - first);
    const auto piece = [&](Value* whole) {
      return builder.CreateShuffleVector(whole, createSequentialMask(first, used, full - used));
    };
    Value* scaled = builder.CreateIntrinsic(
        id, {piece(value), piece(exponent), piece(value), Constant::getAllOnesValue(builder.getIntNTy(full)),
             builder.getInt32(current_rounding)});
    pieces.push_back(builder.CreateShuffleVector(scaled, createSequentialMask(0, used, 0)));
  }
  return pieces.size() == 1 ? pieces.front() : concatenateVectors(builder, pieces);
}

}  // namespace

void lower_scales(Function& function) {
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    if (!callee_name(call).starts_with(scale_prefix)) continue;
    Builder builder(&call);
    call.replaceAllUsesWith(emit_scale(builder, call.getOperand(0), call.getOperand(1)));
    call.eraseFromParent();
  }
}

void mask_increments(Function& function) {
  using namespace PatternMatch;
  for (Instruction& sum : make_early_inc_range(instructions(function))) {
    Value* count = nullptr;
    Value* mask = nullptr;
    if (!sum.getType()->isVectorTy() || !match(&sum, m_c_Add(m_Value(count), m_ZExt(m_Value(mask)))) ||
        !mask->getType()->isIntOrIntVectorTy(1))
      continue;
    Builder builder(&sum);
    sum.replaceAllUsesWith(
        builder.CreateSelect(mask, builder.CreateAdd(count, ConstantInt::get(sum.getType(), 1)), count));
  }
}

}  // namespace vcc::compiler
