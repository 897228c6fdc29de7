#include "compiler/transform/merge_counters.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

bool steps_itself(PHINode& phi, const Loop& loop) {
  return match(phi.getIncomingValueForBlock(loop.getLoopLatch()), m_c_Add(m_Specific(&phi), m_Value()));
}

// Null unless `copy` is that counter, widened or moved by a constant.
Value* from_counter(PHINode& copy, PHINode& counter, ScalarEvolution& evolution) {
  Builder builder(copy.getParent(), copy.getParent()->getFirstInsertionPt());
  const SCEV* wanted = evolution.getSCEV(&copy);
  const SCEV* known = evolution.getSCEV(&counter);
  Type* type = copy.getType();
  if (type == counter.getType()) {
    const auto* distance = dyn_cast<SCEVConstant>(evolution.getMinusSCEV(wanted, known));
    return distance != nullptr ? builder.CreateAdd(&counter, distance->getValue()) : nullptr;
  }
  if (type->getIntegerBitWidth() < counter.getType()->getIntegerBitWidth()) return nullptr;
  if (wanted == evolution.getZeroExtendExpr(known, type)) return builder.CreateZExt(&counter, type);
  return wanted == evolution.getSignExtendExpr(known, type) ? builder.CreateSExt(&counter, type) : nullptr;
}

}  // namespace

void merge_counters(Function& function) {
  Analyses analyses(function);
  SmallVector<std::pair<PHINode*, Value*>> merged;
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (loop->getLoopLatch() == nullptr) continue;
    SmallVector<PHINode*> counters, others;
    for (PHINode& phi : loop->getHeader()->phis())
      if (phi.getType()->isIntegerTy()) (steps_itself(phi, *loop) ? counters : others).push_back(&phi);
    for (PHINode* copy : others) {
      Value* value = nullptr;
      for (PHINode* counter : counters)
        if (value == nullptr) value = from_counter(*copy, *counter, analyses.evolution);
      if (value != nullptr) merged.emplace_back(copy, value);
    }
  }
  for (const auto& [copy, value] : merged) {
    copy->replaceAllUsesWith(value);
    copy->eraseFromParent();
  }
}

}  // namespace vcc::compiler
