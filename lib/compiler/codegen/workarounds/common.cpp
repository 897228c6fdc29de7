#include "compiler/codegen/workarounds/common.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace vcc::compiler {

using namespace llvm;

Value* select_bits(Builder& builder, SelectInst& select) {
  Type* bits = select.getType()->getWithNewType(builder.getIntNTy(select.getType()->getScalarSizeInBits()));
  return builder.CreateBitCast(
      builder.CreateSelect(select.getCondition(), builder.CreateBitCast(select.getTrueValue(), bits),
                           builder.CreateBitCast(select.getFalseValue(), bits)),
      select.getType());
}

void keep_signs_of_zeros(Function& function) {
  using namespace PatternMatch;
  replace_instructions(function, [](Builder& builder, Instruction& instruction) -> Value* {
    auto* select = dyn_cast<SelectInst>(&instruction);
    if (select == nullptr || none_of(select->operands(), [](Value* operand) { return match(operand, m_AnyZeroFP()); }))
      return nullptr;
    return select->hasNoSignedZeros() ? nullptr : select_bits(builder, *select);
  });
}

void read_bits_from_numbers(Function& function) {
  for (Instruction* bits : snapshot(function)) {
    if (!isa<LoadInst, BitCastInst>(bits) || !bits->getType()->isVectorTy() || !bits->getType()->isIntOrIntVectorTy(1))
      continue;
    Builder builder(bits);
    Value* source = bits->getOperand(0);
    const unsigned width = isa<LoadInst>(bits) ? 8 : source->getType()->getScalarSizeInBits();
    const auto number = [&](unsigned position) -> Value* {
      if (isa<LoadInst>(bits))
        return builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(source, builder.getInt64(position)));
      return source->getType()->isVectorTy() ? builder.CreateExtractElement(source, position) : source;
    };
    for (User* user : bits->users()) {
      const auto* lane = isa<ExtractElementInst>(user) ? dyn_cast<ConstantInt>(user->getOperand(1)) : nullptr;
      if (lane == nullptr) continue;
      const auto bit = static_cast<unsigned>(lane->getZExtValue());
      Value* whole = builder.CreateBitCast(number(bit / width), builder.getIntNTy(width));
      user->replaceAllUsesWith(
          builder.CreateIsNotNull(builder.CreateAnd(whole, APInt::getOneBitSet(width, bit % width))));
    }
  }
}

}  // namespace vcc::compiler
