#include "compiler/transform/expose_appends.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

// What a value of 0 or 1 tells: a comparison, or with no predicate, one bit of `left`.
struct Flag {
  Value* left;
  Value* right = nullptr;
  unsigned predicate_or_bit = 0;
  bool is_negated = false;

  Flag operator!() const { return {left, right, predicate_or_bit, !is_negated}; }
  bool operator==(const Flag&) const = default;
};

Flag bit_of(Value* value, unsigned bit) {
  Value* inner = nullptr;
  const APInt* number = nullptr;
  if (match(value, m_Xor(m_Value(inner), m_APInt(number))))
    return (*number)[bit] ? !bit_of(inner, bit) : bit_of(inner, bit);
  if (match(value, m_And(m_Value(inner), m_APInt(number))) && (*number)[bit]) return bit_of(inner, bit);
  if (match(value, m_LShr(m_Value(inner), m_APInt(number))) && number->ult(number->getBitWidth() - bit))
    return bit_of(inner, bit + static_cast<unsigned>(number->getZExtValue()));
  if (match(value, m_CombineOr(m_Trunc(m_Value(inner)), m_ZExt(m_Value(inner)))) &&
      bit < inner->getType()->getScalarSizeInBits())
    return bit_of(inner, bit);

  auto* test = dyn_cast<CmpInst>(value);
  if (test == nullptr) return {value, nullptr, bit};
  Value* left = test->getOperand(0);
  if (isa<ICmpInst>(test) && match(test->getOperand(1), m_APInt(number))) {
    if (bool on_sign = false; isSignBitCheck(test->getPredicate(), *number, on_sign)) {
      const Flag sign = bit_of(left, number->getBitWidth() - 1);
      return on_sign ? sign : !sign;
    }
    const APInt free_bits = computeKnownBits(left, test->getDataLayout()).getMaxValue();
    if (test->isEquality() && number->isZero() && free_bits.isPowerOf2()) {
      const Flag set = bit_of(left, free_bits.logBase2());
      return test->getPredicate() == CmpInst::ICMP_NE ? set : !set;
    }
  }
  const CmpInst::Predicate predicate = std::min(test->getPredicate(), test->getInversePredicate());
  return {left, test->getOperand(1), predicate, predicate != test->getPredicate()};
}

// The loop's last branch is around one block, `body`.
void expose_lengths(const Loop& loop, BasicBlock* before, BasicBlock* body) {
  BasicBlock* latch = loop.getLoopLatch();
  const auto* branch = dyn_cast<BranchInst>(before->getTerminator());
  if (branch == nullptr || body->getSinglePredecessor() != before || body->getSingleSuccessor() != latch) return;
  const Flag outcome = bit_of(branch->getCondition(), 0);
  for (PHINode& length : loop.getHeader()->phis()) {
    auto* next = dyn_cast<Instruction>(length.getIncomingValueForBlock(latch));
    Value* step = nullptr;
    if (next == nullptr || !match(next, m_c_Add(m_Specific(&length), m_Value(step))) ||
        !computeKnownBits(step, next->getDataLayout()).getMaxValue().isOne() ||
        bit_of(step, 0) != (branch->getSuccessor(0) == body ? outcome : !outcome) ||
        any_of(next->users(),
               [&](const User* user) { return user != &length && loop.contains(cast<Instruction>(user)); }))
      continue;
    Builder builder(body->getTerminator());
    Value* raised = builder.CreateAdd(&length, ConstantInt::get(length.getType(), 1));
    builder.SetInsertPoint(latch, latch->begin());
    PHINode* joined = builder.CreatePHI(length.getType(), 2);
    joined->addIncoming(raised, body);
    joined->addIncoming(&length, before);
    next->replaceAllUsesWith(joined);
    next->eraseFromParent();
  }
}

}  // namespace

void expose_appends(Function& function) {
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* latch = loop->getLoopLatch();
    if (!loop->isInnermost() || latch == nullptr || latch == loop->getHeader() || loop->getExitingBlock() != latch ||
        !latch->hasNPredecessors(2))
      continue;
    BasicBlock* first = *pred_begin(latch);
    BasicBlock* second = *std::next(pred_begin(latch));
    expose_lengths(*loop, first, second);
    expose_lengths(*loop, second, first);
  }
}

}  // namespace vcc::compiler
