#include "compiler/analysis/formulas.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/analysis/sum_chain.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Value* conjunction(Builder& builder, ArrayRef<Value*> conditions) {
  return conditions.empty() ? builder.getTrue() : builder.CreateAnd(conditions);
}

bool is_unit(const Value* step) {
  const auto* constant = dyn_cast<ConstantInt>(step);
  return constant != nullptr && (constant->isOne() || constant->isMinusOne());
}

}  // namespace

Formulas::Formulas(Function& body, Analyses& analyses) : analyses_(analyses), addresses_(analyses.loops) {
  std::map<const Loop*, Walk> walks;
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) walks[loop] = read_walk(*loop, analyses.evolution);
  analyses.evolution.forgetAllLoops();

  const PostDominatorTree later(body);
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&body)) {
    const Loop* loop = analyses.loops.getLoopFor(block);
    if (block->isEntryBlock()) {
      conditions_[block] = {};
    } else if (analyses.loops.isLoopHeader(block)) {
      enter(*loop, walks.at(loop));
    } else {
      const BasicBlock* above = analyses.dominators[block]->getIDom()->getBlock();
      join(*block, analyses.loops.getLoopFor(above) == loop && later.dominates(block, above));
    }
  }
}

Formulas::Walk Formulas::read_walk(const Loop& loop, ScalarEvolution& evolution) {
  SCEVExpander expander(evolution, "");
  const auto expand = [&](const SCEV* formula) {
    refuse_unless(!isa<SCEVCouldNotCompute>(formula) && !evolution.containsAddRecurrence(formula) &&
                      evolution.getTypeSizeInBits(formula->getType()) <= 64,
                  "the trips of its loops cannot be counted beforehand");
    return expander.expandCodeFor(formula, nullptr, loop.getLoopPreheader()->getTerminator());
  };
  Walk walk{expand(evolution.getBackedgeTakenCount(&loop)), {}};
  for (PHINode& phi : loop.getHeader()->phis())
    if (const SCEV* step = counter_step(phi, evolution)) walk.counters.push_back({&phi, expand(step)});
  return walk;
}

void Formulas::enter(const Loop& loop, const Walk& walk) {
  BasicBlock* preheader = loop.getLoopPreheader();
  BasicBlock* header = loop.getHeader();
  Builder before(preheader->getTerminator());
  Type* index = before.getInt64Ty();
  CountedLoop& counted = loops_[&loop];
  counted.first = before.getInt64(0);
  Axes known;
  const Counter* own = walk.counters.end();
  if (!needs_only(walk.last_trip, known)) {
    for (unsigned axis = 0; axis < region_axes; ++axis)
      if (needs_only(walk.last_trip, Axes().set(axis))) counted.ragged_axis = axis;
    refuse_unless(counted.ragged_axis.has_value(), "the trips of a loop follow from data, or from several indices");
    known.set(*counted.ragged_axis);
    own = find_if(walk.counters, [&](const Counter& counter) {
      return counter.phi->getType()->isIntegerTy() && is_unit(counter.step) &&
             needs_only(counter.phi->getIncomingValueForBlock(preheader), known);
    });
    if (own != walk.counters.end())
      counted.first = before.CreateMul(before.CreateSExt(own->phi->getIncomingValueForBlock(preheader), index),
                                       before.CreateSExt(own->step, index));
  }

  // The count of trips takes over the conditions that it can compute.
  Values& inside = conditions_[header];
  Values guards;
  for (Value* condition : conditions(preheader)) (needs_only(condition, known) ? guards : inside).push_back(condition);
  Value* trips = emit_max(before, before.CreateAdd(before.CreateZExt(walk.last_trip, index), before.getInt64(1)),
                          before.getInt64(0));
  counted.trips = before.CreateSelect(conjunction(before, guards), trips, before.getInt64(0));

  Builder builder(header, header->getFirstNonPHIIt());
  counted.position = builder.CreatePHI(index, 0);
  Value* trip = builder.CreateSub(counted.position, counted.first);
  if (counted.ragged_axis) inside.push_back(builder.CreateICmpULT(trip, counted.trips));
  for (const Counter& counter : walk.counters) {
    Value* start = counter.phi->getIncomingValueForBlock(preheader);
    Value* value = builder.CreateMul(
        builder.CreateTrunc(&counter == own ? counted.position : trip, counter.step->getType()), counter.step);
    if (&counter != own)
      value = start->getType()->isPointerTy() ? builder.CreatePtrAdd(start, value) : builder.CreateAdd(start, value);
    counter.phi->replaceAllUsesWith(value);
  }
}

Values Formulas::crossing(BasicBlock& from, const BasicBlock& to) {
  if (const Loop* left = analyses_.loops.getLoopFor(&from); left != nullptr && !left->contains(&to))
    return conditions(left->getLoopPreheader());
  Values all = conditions(&from);
  const auto& branch = *cast<BranchInst>(from.getTerminator());
  if (branch.isConditional() && branch.getSuccessor(0) != branch.getSuccessor(1))
    add_conditions(all, branch.getCondition(), branch.getSuccessor(0) == &to, from);
  return all;
}

// If `is_certain`, the block runs whenever its dominator does.
void Formulas::join(BasicBlock& block, bool is_certain) {
  SmallVector<Values> ways;
  for (BasicBlock* from : predecessors(&block)) ways.push_back(crossing(*from, block));
  Values common = ways.front();
  erase_if(common, [&](Value* condition) {
    return any_of(ways, [&](const Values& way) { return !is_contained(way, condition); });
  });

  Builder builder(&block, block.getFirstNonPHIIt());
  Values taken;
  for (Values& way : ways) {
    erase_if(way, [&](Value* condition) { return is_contained(common, condition); });
    taken.push_back(conjunction(builder, way));
  }
  for (PHINode& phi : block.phis()) {
    Value* chosen = nullptr;
    for (const auto& [from, is_taken] : zip(predecessors(&block), taken)) {
      Value* value = phi.getIncomingValueForBlock(from);
      chosen = chosen == nullptr ? value : builder.CreateSelect(is_taken, value, chosen);
    }
    phi.replaceAllUsesWith(chosen);
  }
  if (!is_certain && ways.size() > 1) common.push_back(builder.CreateOr(taken));
  conditions_[&block] = is_certain ? conditions(analyses_.dominators[&block]->getIDom()->getBlock()) : common;
}

void Formulas::add_conditions(Values& conditions, Value* condition, bool holds, BasicBlock& block) {
  using namespace PatternMatch;
  Value* first = nullptr;
  Value* second = nullptr;
  if (holds ? match(condition, m_LogicalAnd(m_Value(first), m_Value(second)))
            : match(condition, m_LogicalOr(m_Value(first), m_Value(second)))) {
    add_conditions(conditions, first, holds, block);
    return add_conditions(conditions, second, holds, block);
  }
  conditions.push_back(holds ? condition : Builder(block.getTerminator()).CreateNot(condition));
}

// An index that cancels out, as in (k - i) + i, does not count.
Axes Formulas::axes_of(const Value* value) {
  if (const auto* parameter = dyn_cast<Argument>(value); parameter != nullptr && parameter->getArgNo() < region_axes)
    return Axes().set(parameter->getArgNo());
  if (!isa<Instruction>(value) || isa<PHINode>(value)) return {};
  if (const auto known = axes_.find(value); known != axes_.end()) return known->second;
  Axes axes;
  if (const Polynomial sum = addresses_.of(value); sum == Polynomial::variable(value)) {
    for (const Value* operand : cast<Instruction>(value)->operands()) axes |= axes_of(operand);
  } else {
    for (const auto& [product, factor] : sum.terms())
      for (const Value* variable : product) axes |= axes_of(variable);
  }
  return axes_[value] = axes;
}

bool Formulas::needs_only(const Value* value, Axes axes) {
  return all_of(inputs_of(value), [&](const Value* input) {
    if (const auto* parameter = dyn_cast<Argument>(input))
      return is_capture(parameter) || (parameter->getArgNo() < region_axes && axes[parameter->getArgNo()]);
    return !isa<Instruction>(input) || is_pure(*cast<Instruction>(input));
  });
}

}  // namespace vcc::compiler
