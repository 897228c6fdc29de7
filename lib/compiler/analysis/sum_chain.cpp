#include "compiler/analysis/sum_chain.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/illegal.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

class ChainFinder {
 public:
  ChainFinder(Function& body, Analyses& analyses, SumChain& chain) : body_(body), analyses_(analyses), chain_(chain) {}

  void run(std::optional<unsigned> only) {
    find_carriers(only);
    find_links();
    find_start();
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&body_))
      if (analyses_.dominators.properlyDominates(chain_.approach, block)) follow(*block);
    for (Instruction* link : links_) {
      if (auto* phi = dyn_cast<PHINode>(link))
        for (BasicBlock* from : phi->blocks()) expect(phi->getIncomingValueForBlock(from) == latest_.lookup(from));
      for (Use& use : link->uses())
        if (!is_link(use.getUser())) add_result(use);
    }
  }

 private:
  static void expect(bool holds) { refuse_unless(holds, "its loops do more than add to one sum"); }
  bool is_link(Value* value) const { return isa<Instruction>(value) && links_.contains(cast<Instruction>(value)); }

  void find_carriers(std::optional<unsigned> only) {
    SmallVector<PHINode*> carried = carried_values(analyses_);
    if (only) carried = {carried[*only]};
    links_.insert_range(carried);
    for (const Loop* loop : analyses_.loops.getLoopsInPreorder()) {
      expect(loop->isLoopSimplifyForm() && loop->getExitingBlock() == loop->getLoopLatch() &&
             loop->getExitBlock() != nullptr);
      for (const BasicBlock* block : loop->blocks())
        expect(none_of(*block, std::mem_fn(&Instruction::mayHaveSideEffects)));
      const auto own = count_if(carried, [&](const PHINode* phi) { return phi->getParent() == loop->getHeader(); });
      expect(only ? loop->isInnermost() : own == 1);
      if (own == 0) continue;
      BasicBlock*& approach = chain_.approach;
      approach = analyses_.dominators.findNearestCommonDominator(
          approach != nullptr ? approach : loop->getLoopPreheader(), loop->getLoopPreheader());
    }
    refuse_unless(!links_.empty(), "it has no loop");
  }

  // They follow from what the loops carry, and lead back to it.
  void find_links() {
    SetVector<Instruction*> following = links_;
    for (std::size_t next = 0; next < following.size(); ++next)
      for (User* user : following[next]->users()) following.insert(cast<Instruction>(user));
    for (std::size_t next = 0; next < links_.size(); ++next)
      for (Value* operand : links_[next]->operands())
        if (auto* source = dyn_cast<Instruction>(operand); following.contains(source)) links_.insert(source);
  }

  void find_start() {
    for (Instruction* link : links_) {
      expect(link->getType() == links_.front()->getType());
      for (Value* operand : link->operands())
        if (isa<PHINode>(link) && !is_link(operand) && chain_.start == nullptr) chain_.start = operand;
    }
    expect(analyses_.dominators.dominates(chain_.start, chain_.approach->getTerminator()));
    latest_[chain_.approach] = chain_.start;
  }

  // Each link must build on the one before.
  void follow(BasicBlock& block) {
    Value* sum = latest_.lookup(*pred_begin(&block));
    if (any_of(predecessors(&block), [&](BasicBlock* from) { return latest_.lookup(from) != sum; })) sum = nullptr;
    // The sum passes through another's loop.
    if (analyses_.loops.isLoopHeader(&block))
      sum = latest_.lookup(analyses_.loops.getLoopFor(&block)->getLoopPreheader());
    for (Instruction& link : block) {
      if (!is_link(&link)) continue;
      if (isa<PHINode>(link)) {
        expect(count_if(block.phis(), [&](PHINode& phi) { return is_link(&phi); }) == 1);
      } else if (auto* choice = dyn_cast<SelectInst>(&link)) {
        read_choice(*choice, sum);
      } else {
        read_addition(link, sum);
      }
      sum = &link;
    }
    latest_[&block] = sum;
  }

  void read_addition(Instruction& link, Value* sum) {
    using namespace PatternMatch;
    Value* first = nullptr;
    Value* second = nullptr;
    const auto before = m_Specific(sum);
    const bool subtracts = match(&link, m_CombineOr(m_Sub(before, m_Value(first)), m_FSub(before, m_Value(first))));
    if (subtracts || match(&link, m_CombineOr(m_c_Add(before, m_Value(first)), m_c_FAdd(before, m_Value(first))))) {
      chain_.additions[&link] = {{first}, subtracts};
    } else {
      // Not llvm.fma, which promises one rounding on any machine.
      expect(match(&link, m_Intrinsic<Intrinsic::fmuladd>(m_Value(first), m_Value(second), before)));
      chain_.additions[&link] = {{first, second}};
    }
    expect(none_of(chain_.additions[&link].addend, [&](Value* part) { return is_link(part); }));
    previous_[&link] = sum;
  }

  // One side is the sum, and the other is what that was some additions ago. An earlier choice must lie wholly among
  // those additions, or wholly before them.
  void read_choice(SelectInst& choice, Value* sum) {
    const bool side = choice.getTrueValue() == sum;
    expect(choice.getOperand(side ? 1 : 2) == sum && !is_link(choice.getCondition()));
    Value* earlier = choice.getOperand(side ? 2 : 1);
    SmallPtrSet<const Value*, 4> unreached;
    for (Value* step = sum; step != earlier; step = previous_.lookup(step)) {
      if (isa<SelectInst>(step)) unreached.insert(other_sides_.lookup(step));
      unreached.erase(previous_.lookup(step));
      expect(previous_.contains(step) && cast<Instruction>(step)->getParent() == choice.getParent());
      if (auto* addition = chain_.additions.find(cast<Instruction>(step)); addition != chain_.additions.end())
        addition->second.kept_if.emplace_back(choice.getCondition(), side);
    }
    expect(unreached.empty());
    previous_[&choice] = sum;
    other_sides_[&choice] = earlier;
  }

  void add_result(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    BasicBlock* from = isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
    refuse_unless(latest_.lookup(from) == use.get() && none_of(chain_.additions,
                                                               [&](const auto& addition) {
                                                                 return isPotentiallyReachable(
                                                                     user, addition.first, nullptr,
                                                                     &analyses_.dominators, &analyses_.loops);
                                                               }),
                  "it reads its sum before that is complete");
    chain_.results.push_back(&use);
  }

  Function& body_;
  Analyses& analyses_;
  SumChain& chain_;
  SetVector<Instruction*> links_;
  DenseMap<const BasicBlock*, Value*> latest_;  // the sum at the end of each block, or null where there is none
  DenseMap<const Value*, Value*> previous_;
  DenseMap<const Value*, Value*> other_sides_;  // of the choices
};

}  // namespace

SumChain::SumChain(Function& body, Analyses& analyses, std::optional<unsigned> only) {
  refuse_unless(!has_other_cycles(body, analyses.loops), "it jumps into a loop");
  ChainFinder(body, analyses, *this).run(only);
}

SmallVector<PHINode*> carried_values(Analyses& analyses) {
  SmallVector<PHINode*> carried;
  for (const Loop* loop : analyses.loops.getLoopsInPreorder())
    for (PHINode& phi : loop->getHeader()->phis())
      if (counter_step(phi, analyses.evolution) == nullptr) carried.push_back(&phi);
  return carried;
}

const SCEV* counter_step(PHINode& phi, ScalarEvolution& evolution) {
  const auto* walk = evolution.isSCEVable(phi.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi)) : nullptr;
  const bool is_counter = walk != nullptr && walk->isAffine() && walk->getLoop()->getHeader() == phi.getParent() &&
                          evolution.getTypeSizeInBits(phi.getType()) <= 64;
  return is_counter ? walk->getStepRecurrence(evolution) : nullptr;
}

}  // namespace vcc::compiler
