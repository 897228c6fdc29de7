#include "compiler/portable/fold_long_doubles.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/portable/outline_regions.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

bool holds_long_double(const BasicBlock& block) {
  return any_of(block,
                [](const Instruction& each) { return each.getType()->isX86_FP80Ty() || each.getType()->isFP128Ty(); });
}

Value* folded_logarithm(Builder&, Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const auto* operand = call != nullptr && call->getIntrinsicID() == Intrinsic::log
                            ? dyn_cast<ConstantFP>(call->getArgOperand(0))
                            : nullptr;
  if (operand == nullptr || operand->getType()->getPrimitiveSizeInBits() <= 64 || !operand->getValue().isNormal() ||
      operand->isNegative())
    return nullptr;
  SmallString<64> digits;
  operand->getValue().toString(digits);
  return ConstantFP::get(operand->getType(), cat(std::hexfloat, std::log(std::strtold(digits.c_str(), nullptr))));
}

}  // namespace

void fold_long_doubles(Function& function, Optimizer& optimizer) {
  // LLVM's passes would reshape a region's loop.
  if (none_of(function, holds_long_double) || !calls_to(function, region_open_name).empty()) return;
  optimizer.run(function, "simplifycfg,sroa,combine");
  replace_instructions(function, folded_logarithm);
  optimizer.run(function, "sccp,simplifycfg,sroa,combine,loop(loop-rotate)");
  const LoopInfo loops{DominatorTree(function)};
  for (Loop* loop : loops.getLoopsInPreorder())
    if (any_of(loop->blocks(), [](const BasicBlock* block) { return holds_long_double(*block); }))
      addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
  optimizer.run(function, "loop(loop-unroll-full),sccp,combine,simplifycfg");
}

}  // namespace vcc::compiler
