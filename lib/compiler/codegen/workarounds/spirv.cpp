#include "compiler/codegen/workarounds/spirv.hpp"

#include <llvm/ADT/PostOrderIterator.h>

#include "compiler/codegen/workarounds/common.hpp"

namespace vcc::compiler::spirv {

using namespace llvm;

namespace {

// LLVM 22 merges two conversions in a row after it has given each value its SPIR-V type, and leaves an operand of the
// wrong width. So it meets none.
void merge_conversions(Function& kernel) {
  for (BasicBlock* block : ReversePostOrderTraversal(&kernel)) {
    for (Instruction& outer : make_early_inc_range(*block)) {
      if (!isa<TruncInst, ZExtInst, SExtInst>(outer)) continue;
      auto* inner = dyn_cast<TruncInst>(outer.getOperand(0));
      if (inner == nullptr || inner->getType()->isIntegerTy(1) || outer.getType()->isIntegerTy(1)) continue;
      Builder builder(&outer);
      Value* result = builder.CreateZExtOrTrunc(inner->getOperand(0), outer.getType());
      const unsigned kept = inner->getType()->getIntegerBitWidth();
      const unsigned bits = outer.getType()->getIntegerBitWidth();
      if (isa<ZExtInst>(outer)) result = builder.CreateAnd(result, APInt::getLowBitsSet(bits, kept));
      if (isa<SExtInst>(outer)) result = builder.CreateAShr(builder.CreateShl(result, bits - kept), bits - kept);
      outer.replaceAllUsesWith(result);
    }
  }
}

// The device's compiler may be LLVM too, and lose the sign of a zero in `x < 0 ? 0.0 : double(x)` (llvm-project
// 157254). It does not in `double(x < 0 ? 0.0F : x)`.
Value* choose_before_converting(Builder& builder, Instruction& choice) {
  if (!isa<SelectInst>(choice)) return nullptr;
  for (const unsigned side : {1U, 2U}) {
    auto* conversion = dyn_cast<CastInst>(choice.getOperand(side));
    const auto* zero = dyn_cast<ConstantFP>(choice.getOperand(3 - side));
    if (!isa_and_present<FPExtInst, FPTruncInst>(conversion) || zero == nullptr || !zero->isZero()) continue;
    std::array<Value*, 2> sides{conversion->getOperand(0),
                                ConstantFP::getZero(conversion->getSrcTy(), zero->isNegative())};
    return builder.CreateFPCast(builder.CreateSelect(choice.getOperand(0), sides[side - 1], sides[2 - side]),
                                choice.getType());
  }
  return nullptr;
}

}  // namespace

void avoid_generator_faults(Function& kernel) {
  merge_conversions(kernel);
  replace_instructions(kernel, choose_before_converting);
}

}  // namespace vcc::compiler::spirv
