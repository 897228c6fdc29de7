#include "compiler/analysis/carried.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/sum_chain.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/source_map.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

Value* next_of(const PHINode& phi, const Loop& loop) { return phi.getIncomingValueForBlock(loop.getLoopLatch()); }

std::string place_of(const Value* value) {
  const auto* instruction = dyn_cast_if_present<Instruction>(value);
  const std::string location = instruction != nullptr ? location_text(*instruction) : "";
  return location.empty() ? "" : " at " + location;
}

// Follows one phi through the loop, to all that holds a running value of it.
class ChainReader {
 public:
  ChainReader(PHINode& phi, const Loop& loop) : loop_(loop), reduction_{&phi} { chain_.insert(&phi); }

  std::optional<Reduction> read() {
    for (std::size_t i = 0; i < chain_.size(); ++i) {
      for (User* user : chain_[i]->users()) {
        auto* instruction = cast<Instruction>(user);
        if (!loop_.contains(instruction)) continue;
        if (auto* test = dyn_cast<CmpInst>(instruction)) {
          tests_.insert(test);
        } else {
          chain_.insert(instruction);
        }
      }
    }
    if (!chain_.contains(next_of(*reduction_.phi, loop_))) return std::nullopt;
    decisions_.insert_range(tests_);
    for (std::size_t i = 0; i < decisions_.size(); ++i)
      for (User* user : decisions_[i]->users())
        if (match(user, m_LogicalOp()) || match(user, m_Not(m_Value()))) decisions_.insert(user);
    for (Value* link : drop_begin(chain_))
      if (!read_link(*cast<Instruction>(link))) return std::nullopt;
    if (!has_kind_ || !all_of(decisions_, [&](Value* decision) { return read_decision(*decision); }))
      return std::nullopt;
    // Conversions alone add nothing.
    if (reduction_.kind == Reduction::Operation && reduction_.operation == Instruction::FAdd &&
        reduction_.steps.empty())
      return std::nullopt;
    refuse_unless(ordered_step_ == nullptr, "its floating-point reduction", place_of(ordered_step_),
                  " keeps its order without --fast-math");
    return reduction_;
  }

 private:
  bool has(Value* value) const { return chain_.contains(value); }

  bool agrees(Reduction::Kind kind, unsigned operation, CmpInst::Predicate predicate = CmpInst::BAD_ICMP_PREDICATE) {
    if (!std::exchange(has_kind_, true))
      std::tie(reduction_.kind, reduction_.operation, reduction_.predicate) = std::tuple(kind, operation, predicate);
    return reduction_.kind == kind && reduction_.operation == operation && reduction_.predicate == predicate;
  }

  bool read_link(Instruction& link) {
    if (auto* phi = dyn_cast<PHINode>(&link))
      return phi->getParent() != loop_.getHeader() &&
             all_of(phi->incoming_values(), [&](Value* value) { return has(value) || is_assigned(value); });
    if (auto* choice = dyn_cast<SelectInst>(&link)) return read_choice(*choice);
    // A float that sums doubles.
    if (isa<FPExtInst, FPTruncInst>(link)) return agrees(Reduction::Operation, Instruction::FAdd);
    if (link.getNumOperands() < 2 || has(link.getOperand(0)) == has(link.getOperand(1))) return false;
    if (const auto* call = dyn_cast<IntrinsicInst>(&link))
      return (isa<MinMaxIntrinsic>(call) ||
              is_contained({Intrinsic::minnum, Intrinsic::maxnum}, call->getIntrinsicID())) &&
             agrees(Reduction::Intrinsic, call->getIntrinsicID());

    unsigned opcode = link.getOpcode();
    if (opcode == Instruction::Sub && has(link.getOperand(0))) opcode = Instruction::Add;
    if (opcode == Instruction::FSub && has(link.getOperand(0))) opcode = Instruction::FAdd;
    if (!is_contained({Instruction::Add, Instruction::Mul, Instruction::And, Instruction::Or, Instruction::Xor,
                       Instruction::FAdd, Instruction::FMul},
                      opcode))
      return false;
    if (isa<FPMathOperator>(link) && !link.hasAllowReassoc()) ordered_step_ = &link;
    reduction_.steps.push_back(&link);
    return agrees(Reduction::Operation, opcode);
  }

  bool is_assigned(Value* value) {
    if (assigned_ == nullptr) assigned_ = value;
    return value == assigned_ && value->getType()->isIntegerTy() && loop_.isLoopInvariant(value) &&
           agrees(Reduction::Assignment, 0);
  }

  bool read_choice(SelectInst& choice) {
    Value* first = nullptr;
    Value* second = nullptr;
    if (match(&choice, m_LogicalOp(m_Value(first), m_Value(second))))
      return has(first) != has(second) &&
             agrees(Reduction::Operation, match(&choice, m_LogicalOr()) ? Instruction::Or : Instruction::And);
    if (has(choice.getCondition())) return false;
    if (!decisions_.contains(choice.getCondition()))
      return all_of(drop_begin(choice.operands()), [&](Value* value) { return has(value) || is_assigned(value); });

    const bool takes_on_true = !has(choice.getTrueValue());
    Value* taken = choice.getOperand(takes_on_true ? 1 : 2);
    Value* kept = choice.getOperand(takes_on_true ? 2 : 1);
    const auto [test, outcome] = test_behind(choice.getCondition(), takes_on_true);
    if (test == nullptr || has(taken) || !has(kept) || !is_contained(test->operands(), taken) ||
        !is_contained(test->operands(), kept))
      return false;
    CmpInst::Predicate wins = exact_predicate_ = winning(*test, taken, outcome);
    if (isa<ICmpInst>(test)) {
      wins = CmpInst::getStrictPredicate(wins);
    } else if (test->hasAllowReassoc() && test->hasNoSignedZeros()) {
      wins = FCmpInst::getOrderedPredicate(CmpInst::getStrictPredicate(wins));
    } else {
      reduction_.is_ranked = true;
    }
    return CmpInst::isStrictPredicate(wins) && !CmpInst::isUnordered(wins) && agrees(Reduction::Extreme, 0, wins);
  }

  // The one test, and its outcome, that it takes for a decision to have this outcome. Other conditions may join it.
  std::pair<CmpInst*, bool> test_behind(Value* decision, bool outcome) const {
    Value* first = nullptr;
    Value* second = nullptr;
    if (auto* test = dyn_cast<CmpInst>(decision)) return {test, outcome};
    if (match(decision, m_Not(m_Value(first)))) return test_behind(first, !outcome);
    const bool needs_both = outcome ? match(decision, m_LogicalAnd(m_Value(first), m_Value(second)))
                                    : match(decision, m_LogicalOr(m_Value(first), m_Value(second)));
    if (!needs_both || decisions_.contains(first) == decisions_.contains(second)) return {nullptr, false};
    return test_behind(decisions_.contains(first) ? first : second, outcome);
  }

  // What holds of a new value and the running one, in that order, where the test has this outcome.
  static CmpInst::Predicate winning(const CmpInst& test, const Value* fresh, bool outcome) {
    const CmpInst::Predicate predicate = outcome ? test.getPredicate() : test.getInversePredicate();
    return test.getOperand(0) == fresh ? predicate : CmpInst::getSwappedPredicate(predicate);
  }

  bool read_decision(Value& decision) {
    return all_of(decision.users(), [&](User* user) {
      if (!loop_.contains(cast<Instruction>(user)) || decisions_.contains(user))
        return decisions_.contains(user) && !has(user);
      auto* choice = dyn_cast<SelectInst>(user);
      return choice != nullptr && choice->getCondition() == &decision &&
             (has(choice) ? reduction_.kind == Reduction::Extreme : read_companion(*choice));
    });
  }

  // It must change just when the extreme does, which the loop decides once on each trip.
  bool read_companion(SelectInst& choice) {
    if (chain_.size() != 2 || tests_.size() != 1) return false;
    for (const bool takes_on_true : {true, false}) {
      auto* phi = dyn_cast<PHINode>(choice.getOperand(takes_on_true ? 2 : 1));
      if (phi == nullptr || phi->getParent() != loop_.getHeader() || !phi->hasOneUse() ||
          next_of(*phi, loop_) != &choice)
        continue;
      const auto is_phi_or_outside = [&](User* user) {
        return user == phi || !loop_.contains(cast<Instruction>(user));
      };
      if (!all_of(choice.users(), is_phi_or_outside) || !takes_with_extreme(choice.getCondition(), takes_on_true))
        return false;
      reduction_.is_ranked = true;
      reduction_.companions.push_back(phi);
      return true;
    }
    return false;
  }

  bool takes_with_extreme(Value* decision, bool outcome) {
    if (const auto* step = dyn_cast<SelectInst>(chain_[1]))
      return step->getCondition() == decision && has(step->getOperand(outcome ? 2 : 1)) &&
             reduction_.kind == Reduction::Extreme && CmpInst::isStrictPredicate(exact_predicate_);
    const auto* step = dyn_cast<MinMaxIntrinsic>(chain_[1]);
    const CmpInst* test = tests_.front();
    if (step == nullptr || decision != test || !is_contained(test->operands(), reduction_.phi)) return false;
    Value* fresh = step->getOperand(step->getOperand(0) == reduction_.phi ? 1 : 0);
    reduction_.predicate = step->getPredicate();
    return is_contained(test->operands(), fresh) && winning(*test, fresh, outcome) == step->getPredicate();
  }

  const Loop& loop_;
  Reduction reduction_;
  SmallSetVector<Value*, 8> chain_;
  SmallSetVector<CmpInst*, 2> tests_;    // that read the chain
  SmallSetVector<Value*, 4> decisions_;  // those, and what joins them with other conditions
  CmpInst::Predicate exact_predicate_ = CmpInst::BAD_ICMP_PREDICATE;
  bool has_kind_ = false;
  Value* assigned_ = nullptr;
  const Instruction* ordered_step_ = nullptr;
};

}  // namespace

Carried::Carried(const Loop& loop, ScalarEvolution& evolution) {
  SmallVector<PHINode*> others;
  SmallPtrSet<const Value*, 8> results;
  for (PHINode& phi : loop.getHeader()->phis()) {
    results.insert(next_of(phi, loop));
    if (counter_step(phi, evolution) != nullptr) {
      counters.push_back(&phi);
    } else if (std::optional<Reduction> reduction = phi.getType()->isIntegerTy() || phi.getType()->isFloatingPointTy()
                                                        ? ChainReader(phi, loop).read()
                                                        : std::nullopt) {
      reductions.push_back(std::move(*reduction));
    } else {
      others.push_back(&phi);
    }
  }
  for (PHINode* phi : others)
    refuse_unless(any_of(reductions, [&](const Reduction& each) { return is_contained(each.companions, phi); }),
                  "each trip needs the value that the one before made", place_of(next_of(*phi, loop)));

  // A failure may report a counter, but no reduction.
  SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock* exit : exits) {
    for (PHINode& phi : exit->phis()) {
      for (const auto& [value, from] : zip(phi.incoming_values(), phi.blocks())) {
        if (loop.isLoopInvariant(value)) continue;
        if (from == loop.getLoopLatch()) {
          refuse_unless(results.contains(value) || is_contained(counters, value), "the value that its last trip makes",
                        place_of(value), " is used afterwards");
        } else {
          refuse_unless(none_of(reductions, [&](const Reduction& each) { return depends_on(value, each.phi); }),
                        "it may fail with a running value");
        }
      }
    }
  }
}

}  // namespace vcc::compiler
