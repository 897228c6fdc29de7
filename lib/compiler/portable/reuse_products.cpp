#include "compiler/portable/reuse_products.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

// True if it replaced the product.
bool reuse(Value* candidate, const Loop& loop, const DominatorTree& dominators) {
  auto* product = cast<Instruction>(candidate);
  BasicBlock* header = loop.getHeader();
  BasicBlock* before = loop.getLoopPredecessor();
  BasicBlock* latch = loop.getLoopLatch();
  const auto is_carried = [&](const Value* factor) {
    return isa<PHINode>(factor) && cast<PHINode>(factor)->getParent() == header;
  };
  if (!loop.contains(product) || !all_of(product->operands(), is_carried)) return false;
  const auto factor = [&](unsigned position, BasicBlock* from) {
    return product->getOperand(position)->DoPHITranslation(header, from);
  };
  if (!isa<Instruction>(factor(0, latch))) return false;

  for (User* next : factor(0, latch)->users()) {
    if (next == product || !match(next, m_c_FMul(m_Specific(factor(0, latch)), m_Specific(factor(1, latch)))) ||
        !dominators.dominates(next, latch->getTerminator()))
      continue;
    Instruction* first = product->clone();
    for (const unsigned position : {0U, 1U}) first->setOperand(position, factor(position, before));
    first->insertBefore(before->getTerminator()->getIterator());
    PHINode* carried = PHINode::Create(product->getType(), 2, "", header->begin());
    for (BasicBlock* from : predecessors(header)) carried->addIncoming(from == latch ? next : first, from);
    product->replaceAllUsesWith(carried);
    return true;
  }
  return false;
}

}  // namespace

void reuse_products(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (BasicBlock& block : function) {
    const Loop* loop = loops.getLoopFor(&block);
    if (loop == nullptr || loop->getLoopPredecessor() == nullptr || loop->getLoopLatch() == nullptr) continue;
    for (Instruction& sum : block) {
      const bool adds = sum.getOpcode() == Instruction::FAdd || sum.getOpcode() == Instruction::FSub;
      if (adds && all_of(sum.operands(), [](Value* term) { return match(term, m_FMul(m_Value(), m_Value())); }) &&
          !reuse(sum.getOperand(1), *loop, dominators))
        reuse(sum.getOperand(0), *loop, dominators);
    }
  }
}

}  // namespace vcc::compiler
