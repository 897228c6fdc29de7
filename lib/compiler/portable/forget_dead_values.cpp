#include "compiler/portable/forget_dead_values.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// A larger one is seldom promoted.
constexpr std::uint64_t largest_variable = 512;

// Clang marks no lifetime for these, through which it passes structs by value. Each serves one expression.
bool is_temporary(const AllocaInst& local) {
  const StringRef name = local.getName().rtrim("0123456789");
  return name == "agg.tmp" || name == "coerce" || name.ends_with(".coerce");
}

SmallVector<Instruction*> births_of(AllocaInst& local, const DominatorTree& dominators) {
  SmallVector<Instruction*> births;
  Instruction* first_use = nullptr;
  for (User* user : local.users()) {
    auto* use = cast<Instruction>(user);
    if (isa<LifetimeIntrinsic>(use) && cast<LifetimeIntrinsic>(use)->getIntrinsicID() == Intrinsic::lifetime_start)
      births.push_back(use->getNextNode());
    if (dominators.isReachableFromEntry(use->getParent()))
      first_use = first_use == nullptr ? use : dominators.findNearestCommonDominator(first_use, use);
  }
  if (births.empty() && first_use != nullptr && !isa<PHINode>(first_use) && is_temporary(local))
    births.push_back(first_use);
  return births;
}

}  // namespace

void forget_dead_values(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  if (loops.empty()) return;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* local = dyn_cast<AllocaInst>(&instruction);
    const std::uint64_t bytes = local != nullptr && local->isStaticAlloca()
                                    ? local->getAllocationSize(function.getDataLayout())->getFixedValue()
                                    : 0;
    if (bytes == 0 || bytes > largest_variable) continue;
    Type* type = local->getAllocatedType()->isSingleValueType()
                     ? local->getAllocatedType()
                     : Type::getIntNTy(function.getContext(), static_cast<unsigned>(8 * bytes));
    for (Instruction* birth : births_of(*local, dominators))
      if (loops.getLoopFor(birth->getParent()) != nullptr)
        Builder(birth).CreateAlignedStore(UndefValue::get(type), local, local->getAlign());
  }
}

}  // namespace vcc::compiler
