#include "compiler/analysis/work_bound.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/costs.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// A loop whose count depends on data may be far longer than the typical count that stands in for it.
constexpr double uncertain_work_factor = 16;
constexpr double widest_useful_range = 65536;
constexpr std::size_t most_terms = 32;

WorkBound constant(double value) { return {{{value, {}}}}; }
WorkBound unknown() { return {{{typical_task_trips, {}}}, false}; }

void add(WorkBound& sum, const WorkBound& other) {
  sum.certain &= other.certain;
  for (const WorkBound::Term& term : other.terms) {
    const auto same = find_if(sum.terms, [&](const WorkBound::Term& known) {
      return std::ranges::is_permutation(known.inputs, term.inputs);
    });
    if (same != sum.terms.end()) {
      same->factor += term.factor;
    } else if (sum.terms.size() < most_terms) {
      sum.terms.push_back(term);
    } else {
      sum.certain = false;
    }
  }
}

WorkBound times(const WorkBound& left, const WorkBound& right) {
  WorkBound product{{}, left.certain && right.certain};
  for (const WorkBound::Term& a : left.terms) {
    for (WorkBound::Term b : right.terms) {
      b.factor = std::min(b.factor * a.factor, 1e30);
      b.inputs.append(a.inputs);
      add(product, {{b}});
    }
  }
  return product;
}

class Estimator {
 public:
  explicit Estimator(Function& function) : function_(function), analyses_(function) {}

  WorkBound estimate() {
    WorkBound total;
    for (BasicBlock& block : function_) {
      WorkBound once;
      for (Instruction& instruction : block) add(once, work_of(instruction));
      for (const Loop* loop = analyses_.loops.getLoopFor(&block); loop != nullptr; loop = loop->getParentLoop())
        once = times(once, trips(loop));
      add(total, once);
    }
    return total;
  }

 private:
  WorkBound work_of(Instruction& instruction) {
    if (auto* fill = dyn_cast<MemIntrinsic>(&instruction)) return magnitude(fill->getLength());
    if (callee_name(instruction) != region_name) return constant(cost_of(instruction));
    const Region region(cast<CallInst>(&instruction));
    const WorkBound inner = work_bound(region.body());
    WorkBound work{{}, inner.certain};
    for (const WorkBound::Term& term : inner.terms) {
      WorkBound product = constant(term.factor);
      for (Value* input : term.inputs) product = times(product, magnitude(region.operand_for(*cast<Argument>(input))));
      add(work, product);
    }
    for (unsigned axis = 0; axis < region_axes; ++axis) work = times(work, magnitude(region.count(axis)));
    return work;
  }

  WorkBound trips(const Loop* loop) {
    if (const auto known = trips_.find(loop); known != trips_.end()) return known->second;
    WorkBound count = magnitude(analyses_.evolution.getSymbolicMaxBackedgeTakenCount(loop));
    add(count, constant(1));
    return trips_[loop] = count;
  }

  WorkBound magnitude(Value* value) { return magnitude(analyses_.evolution.getSCEV(value)); }

  WorkBound magnitude(const SCEV* expression) {
    if (isa<SCEVCouldNotCompute>(expression) || !expression->getType()->isIntegerTy()) return unknown();
    const ConstantRange range = analyses_.evolution.getSignedRange(expression);
    const double widest =
        std::max(-range.getSignedMin().signedRoundToDouble(), range.getSignedMax().signedRoundToDouble());
    if (isa<SCEVConstant>(expression)) return constant(widest);
    const WorkBound bound = structural_magnitude(expression);
    return !bound.certain && widest <= widest_useful_range ? constant(widest) : bound;
  }

  WorkBound structural_magnitude(const SCEV* expression) {
    const auto operands = expression->operands();
    if (const auto* leaf = dyn_cast<SCEVUnknown>(expression)) {
      Value* value = leaf->getValue();
      if (isa<Argument>(value) || argument_slot(*value)) return {{{1, {value}}}};
      const auto* division = dyn_cast<BinaryOperator>(value);
      const bool shrinks =
          division != nullptr && (division->isIntDivRem() || division->getOpcode() == Instruction::AShr);
      return shrinks ? magnitude(division->getOperand(0)) : unknown();
    }
    if (const auto* division = dyn_cast<SCEVUDivExpr>(expression)) {
      const auto* divisor = dyn_cast<SCEVConstant>(division->getRHS());
      const double by = divisor != nullptr ? std::max(divisor->getAPInt().roundToDouble(), 1.0) : 1;
      return times(magnitude(division->getLHS()), constant(1 / by));
    }
    if (const auto* steps = dyn_cast<SCEVAddRecExpr>(expression)) {
      if (!steps->isAffine()) return unknown();
      WorkBound last = times(magnitude(operands[1]), trips(steps->getLoop()));
      add(last, magnitude(operands[0]));
      return last;
    }
    if (isa<SCEVUMinExpr, SCEVSMinExpr, SCEVSequentialUMinExpr>(expression)) {
      for (const SCEV* operand : operands)
        if (WorkBound bound = magnitude(operand); bound.certain) return bound;
      return unknown();
    }
    const bool product = isa<SCEVMulExpr>(expression);
    WorkBound bound = product ? constant(1) : WorkBound{};
    for (const SCEV* operand : operands) {
      if (product) {
        bound = times(bound, magnitude(operand));
      } else {
        add(bound, magnitude(operand));
      }
    }
    return bound;
  }

  Function& function_;
  Analyses analyses_;
  DenseMap<const Loop*, WorkBound> trips_;
};

}  // namespace

WorkBound work_bound(Function& function) { return Estimator(function).estimate(); }

WorkBound likely_work(Function& function) {
  WorkBound bound = work_bound(function);
  if (!bound.certain)
    for (WorkBound::Term& term : bound.terms) term.factor *= uncertain_work_factor;
  return bound;
}

std::optional<std::vector<edf::WorkTerm>> launch_work(Function& entry) {
  const WorkBound bound = work_bound(entry);
  if (!bound.certain) return std::nullopt;
  std::vector<edf::WorkTerm> terms;
  for (const WorkBound::Term& term : bound.terms) {
    edf::WorkTerm& recorded = terms.emplace_back(edf::WorkTerm{term.factor, {}});
    for (const Value* input : term.inputs) recorded.slots.push_back(*argument_slot(*input));
  }
  return terms;
}

}  // namespace vcc::compiler
