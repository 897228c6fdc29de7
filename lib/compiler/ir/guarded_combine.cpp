#include "compiler/ir/guarded_combine.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Value* give_second_use(Instruction& load) {
  return Builder(load.getParent()->getTerminator()).CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Type*>(), &load);
}

// Null unless `choice` picks between a zero and a converted real.
Value* hide_conversion(SelectInst& choice) {
  using namespace PatternMatch;
  for (const unsigned side : {1U, 2U}) {
    Value* converted = choice.getOperand(side);
    if (!isa<FPExtInst, FPTruncInst>(converted) || !match(choice.getOperand(3 - side), m_AnyZeroFP()) ||
        choice.hasNoSignedZeros())
      continue;
    Value* fence = Builder(&choice).CreateArithmeticFence(converted, converted->getType());
    choice.setOperand(side, fence);
    return fence;
  }
  return nullptr;
}

}  // namespace

PreservedAnalyses GuardedCombine::run(Function& function, FunctionAnalysisManager& analyses) {
  SmallVector<WeakVH> guards;
  for (Instruction& instruction : instructions(function)) {
    if (PatternMatch::match(&instruction, PatternMatch::m_Intrinsic<Intrinsic::masked_load>()))
      guards.emplace_back(give_second_use(instruction));
    if (auto* choice = dyn_cast<SelectInst>(&instruction))
      if (Value* fence = hide_conversion(*choice)) guards.emplace_back(fence);
  }

  PreservedAnalyses preserved = InstCombinePass().run(function, analyses);
  if (guards.empty()) return preserved;
  for (Value* left : guards) {
    if (left == nullptr) continue;
    auto* guard = cast<Instruction>(left);
    if (!guard->use_empty()) guard->replaceAllUsesWith(guard->getOperand(0));
    guard->eraseFromParent();
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

}  // namespace vcc::compiler
