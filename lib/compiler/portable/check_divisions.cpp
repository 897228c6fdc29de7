#include "compiler/portable/check_divisions.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/source_map.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// void (i1 by_zero, i1 overflows). It touches no memory, and stays because it may not return.
constexpr StringLiteral division_name = "vcc_check_division";

void mark_division(Instruction& division) {
  Builder builder(&division);
  Value* divisor = builder.CreateFreeze(division.getOperand(1));
  Type* type = divisor->getType();
  const auto in_any_lane = [&](Value* holds) { return type->isVectorTy() ? builder.CreateOrReduce(holds) : holds; };
  Value* by_zero = in_any_lane(builder.CreateIsNull(divisor));
  Value* overflows = builder.getFalse();
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
    Value* is_least =
        builder.CreateICmpEQ(builder.CreateFreeze(division.getOperand(0)),
                             ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits())));
    overflows =
        in_any_lane(builder.CreateAnd(is_least, builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
  }
  FunctionCallee marker = division.getModule()->getOrInsertFunction(division_name, builder.getVoidTy(),
                                                                    builder.getInt1Ty(), builder.getInt1Ty());
  cast<Function>(marker.getCallee())->setDoesNotAccessMemory();
  cast<Function>(marker.getCallee())->setDoesNotThrow();
  builder.CreateCall(marker, {by_zero, overflows});
}

}  // namespace

void mark_divisions(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction)) mark_division(instruction);
}

void check_divisions(Function& entry) {
  for (CallInst* marker : calls_to(entry, division_name)) {
    for (const auto& [fails, fault] :
         zip(marker->args(), std::array{"integer division by zero",
                                        "integer overflow: the kernel divides the most negative number by -1"})) {
      if (fails.get() == ConstantInt::getFalse(entry.getContext())) continue;
      Builder builder(SplitBlockAndInsertIfThen(fails, marker->getIterator(), true));
      emit_failure(builder, location_text(*marker) + ": " + fault);
    }
    marker->eraseFromParent();
  }
}

}  // namespace vcc::compiler
