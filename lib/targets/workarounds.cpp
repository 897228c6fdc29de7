#include "targets/workarounds.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace vcc::targets {

using namespace llvm;
using passes::Builder;

void replace_instructions(Function& function, function_ref<Value*(Builder&, Instruction&)> replacement) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    Builder builder(&instruction);
    if (Value* result = replacement(builder, instruction)) {
      instruction.replaceAllUsesWith(result);
      instruction.eraseFromParent();
    }
  }
}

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

}  // namespace vcc::targets
