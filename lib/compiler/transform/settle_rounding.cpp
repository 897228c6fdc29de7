#include "compiler/transform/settle_rounding.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

void replace_rounded(Instruction& instruction, Value* value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

void multiply_by_reciprocal(Instruction& division, const LoopInfo& loops) {
  Value* divisor = division.getOperand(1);
  const Loop* loop = loops.getLoopFor(division.getParent());
  if (!division.hasAllowReciprocal() || !(is_capture(divisor) || (loop != nullptr && loop->isLoopInvariant(divisor))))
    return;
  Builder builder(&division);
  Value* reciprocal = builder.CreateFDiv(ConstantFP::get(division.getType(), 1), divisor);
  replace_rounded(division, builder.CreateFMulFMF(division.getOperand(0), reciprocal, &division));
}

// A product with a second use would be computed twice.
void fuse_product(Instruction& sum) {
  for (const unsigned side : {0U, 1U}) {
    auto* product = dyn_cast<Instruction>(sum.getOperand(side));
    if (product == nullptr || product->getOpcode() != Instruction::FMul || !product->hasOneUse() ||
        !product->hasAllowContract() || !sum.hasAllowContract())
      continue;
    Builder builder(&sum);
    std::array operands{product->getOperand(0), product->getOperand(1), sum.getOperand(1 - side)};
    if (sum.getOpcode() == Instruction::FSub) {
      Value*& subtracted = operands[side == 0 ? 2 : 0];
      subtracted = builder.CreateFNeg(subtracted);
    }
    replace_rounded(sum, builder.CreateIntrinsic(sum.getType(), Intrinsic::fma, operands));
    product->eraseFromParent();
    return;
  }
}

}  // namespace

void settle_rounding(Function& function, bool has_fma) {
  const LoopInfo loops{DominatorTree(function)};
  for (Instruction* instruction : snapshot(function))
    if (instruction->getOpcode() == Instruction::FDiv) multiply_by_reciprocal(*instruction, loops);

  SmallVector<Instruction*> sums;
  for (Instruction& instruction : instructions(function)) {
    if (!has_fma) break;
    if (instruction.getOpcode() == Instruction::FAdd || instruction.getOpcode() == Instruction::FSub)
      sums.push_back(&instruction);
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call != nullptr && call->getIntrinsicID() == Intrinsic::fmuladd)
      call->setCalledFunction(Intrinsic::getOrInsertDeclaration(function.getParent(), Intrinsic::fma, call->getType()));
  }
  for (Instruction* sum : sums) fuse_product(*sum);

  for (Instruction& instruction : instructions(function)) {
    if (!isa<FPMathOperator>(instruction)) continue;
    FastMathFlags kept;
    kept.setAllowContract(!has_fma && instruction.hasAllowContract());
    instruction.copyFastMathFlags(kept);
  }
}

}  // namespace vcc::compiler
