#include "compiler/analysis/prover.hpp"

#include <llvm/IR/PatternMatch.h>

#include <set>

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr unsigned deepest_condition = 6;
constexpr std::size_t most_facts = 64;
constexpr std::size_t most_assumptions = 32;
constexpr std::int64_t huge_size = 1 << 30;

// Of a value such as a byte, which a guard may take at its worst.
constexpr std::int64_t widest_guarded_range = 1 << 16;

std::set<unsigned> variables_of(const Formula& formula) {
  std::set<unsigned> numbers;
  for (const Formula::Product& product : make_first_range(formula.terms()))
    numbers.insert(product.begin(), product.end());
  return numbers;
}

std::optional<Formula> divided(const Formula& formula, std::int64_t divisor) {
  Formula quotient;
  for (const auto& [product, factor] : formula.terms()) {
    if (static_cast<std::int64_t>(factor) % divisor != 0) return std::nullopt;
    quotient = quotient + Formula::term(product, static_cast<std::int64_t>(factor) / divisor);
  }
  return quotient;
}

Formula with(const Formula& formula, unsigned number, const Formula& replacement) {
  return formula.substituted([&](unsigned each) { return each == number ? replacement : Formula::variable(each); });
}

bool is_comparable(const ICmpInst& test) {
  const Type* type = test.getOperand(0)->getType();
  return type->isIntegerTy() && type->getIntegerBitWidth() > 1 && type->getIntegerBitWidth() <= 64;
}

}  // namespace

Formula Prover::primed(const Formula& formula) const {
  return formula.substituted(
      [&](unsigned number) { return Formula::variable(values_.varies(number, *compared_) ? number | 1 : number); });
}

// Only what is connected with `further` is looked at.
bool Prover::may_hold(const Facts& known, const Facts& further) const {
  Facts system = further;
  std::set<unsigned> seen;
  std::vector<const Formula*> waiting;
  for (const Formula& fact : concat<const Formula>(assumptions_, known)) waiting.push_back(&fact);
  for (std::size_t next = 0; next < system.size() && system.size() < 2 * most_facts; ++next) {
    for (const unsigned number : variables_of(system[next])) {
      if (!seen.insert(number).second) continue;
      for (const Formula& fact : values_.variable(number).definition)
        system.push_back((number & 1) == 0 ? fact : primed(fact));
      erase_if(waiting, [&](const Formula* fact) {
        const bool is_connected = fact->mentions([&](unsigned other) { return other == number; });
        if (is_connected) system.push_back(*fact);
        return is_connected;
      });
    }
  }
  return compiler::may_hold(system);
}

void Prover::keep_assumptions(std::size_t count) {
  if (count == assumptions_.size()) return;
  assumptions_.resize(count);
  facts_.clear();
  limits_.clear();
}

bool Prover::establish(const Facts& known, const Formula& claim, bool may_assume) {
  if (proves(known, claim)) return true;
  if (!may_assume || nest_ == nullptr || assumptions_.size() >= most_assumptions) return false;
  const std::size_t before = assumptions_.size();
  const std::optional<Formula> least = least_in_nest(claim, known);
  if (least && proves(facts_at(nest_->getLoopPreheader()), *least)) return true;
  if (!least || !may_hold(known, {*least})) {
    keep_assumptions(before);
    return false;
  }
  assumptions_.push_back(*least);
  facts_.clear();
  std::erase_if(limits_, [](const auto& limit) { return !limit.second; });
  return true;
}

bool Prover::establish(const Facts& known, const Facts& claims, bool may_assume) {
  const std::size_t before = assumptions_.size();
  if (all_of(claims, [&](const Formula& claim) { return establish(known, claim, may_assume); })) return true;
  keep_assumptions(before);
  return false;
}

bool Prover::assume_if_likely(BasicBlock* block, const Facts& claims) {
  const std::size_t before = assumptions_.size();
  limit_loops_around(block);
  const auto is_likely = [](const Formula& assumption) {
    const std::int64_t constant = *(assumption - assumption.without_constant()).constant();
    return constant >= huge_size ||
           (constant >= 0 && all_of(make_second_range(assumption.terms()),
                                    [](std::uint64_t factor) { return static_cast<std::int64_t>(factor) > 0; }));
  };
  if (establish(facts_at(block), claims, true) && all_of(drop_begin(assumptions_, before), is_likely)) return true;
  keep_assumptions(before);
  return false;
}

// The inner loops go first, since their limits may follow the outer ones.
std::optional<Formula> Prover::least_in_nest(Formula formula, const Facts& known) {
  const auto depth_of = [&](unsigned number) {
    const Variable& variable = values_.variable(number);
    if (!values_.varies(number, *nest_)) return 0U;
    auto* header = dyn_cast<BasicBlock>(variable.value);
    return header != nullptr ? values_.analyses_of(*header->getParent()).loops.getLoopDepth(header) : UINT_MAX;
  };
  for (;;) {
    const std::set<unsigned> numbers = variables_of(formula);
    const auto deepest = std::ranges::max_element(numbers, {}, depth_of);
    if (deepest == numbers.end() || depth_of(*deepest) == 0) break;
    const std::optional<Formula> least = least_over(formula, *deepest, known);
    if (!least || !ExactValues::is_moderate(least->without_constant())) return std::nullopt;
    formula = *least;
  }
  const bool can_be_emitted = !formula.mentions([&](unsigned number) {
    const Variable& variable = values_.variable(number);
    return variable.kind == Variable::Carry || variable.value->getType()->isPointerTy();
  });
  return can_be_emitted ? std::optional(formula) : std::nullopt;
}

std::optional<Formula> Prover::least_over(const Formula& formula, unsigned number, const Facts& known) {
  const std::optional<Formula> slope = formula.step(number);
  if (!slope) return std::nullopt;
  // A size or a pitch is most likely positive.
  const auto leading = std::ranges::max_element(slope->terms(), {}, [](const auto& term) { return term.first.size(); });
  const bool rises =
      proves(known, *slope) || (!proves(known, -*slope) && static_cast<std::int64_t>(leading->second) > 0);
  if (!establish(known, rises ? *slope : -*slope, true)) return std::nullopt;

  const Variable& variable = values_.variable(number);
  if (variable.kind != Variable::Trip) {
    for (const Formula& fact : variable.definition) {
      const auto end = (fact - Formula::variable(number & ~1U) * (rises ? 1 : -1)).constant();
      if (end && std::abs(*end) <= widest_guarded_range) return with(formula, number, Formula(rises ? -*end : *end));
    }
    return std::nullopt;
  }
  Formula first = with(formula, number, Formula());
  if (rises) return first;
  auto* header = cast<BasicBlock>(variable.value);
  const std::optional<TripLimit> limit =
      limit_of(*values_.analyses_of(*header->getParent()).loops.getLoopFor(header), true);
  if (!limit) return std::nullopt;
  const Formula room = (number & 1) == 0 ? limit->room : primed(limit->room);
  if (!ExactValues::is_moderate(*slope * 1024) && !ExactValues::is_moderate(room * 1024)) return std::nullopt;
  return first + divided(*slope, limit->stride).value_or(*slope) * room;
}

void Prover::limit_loops_around(BasicBlock* block) {
  if (nest_ == nullptr) return;
  SmallVector<const Loop*> around;
  for (const Loop* loop = values_.analyses_of(*block->getParent()).loops.getLoopFor(block); nest_->contains(loop);
       loop = loop->getParentLoop())
    around.push_back(loop);
  for (const Loop* loop : reverse(around)) limit_of(*loop, true);
}

std::optional<TripLimit> Prover::limit_of(const Loop& loop, bool may_assume) {
  may_assume &= nest_ != nullptr && nest_->contains(&loop);
  if (const auto known = limits_.find(&loop); known != limits_.end() && (known->second || !may_assume))
    return known->second;
  // Finding it may ask for it.
  if (!open_loops_.insert(&loop).second) return std::nullopt;
  const std::size_t before = assumptions_.size();
  std::optional<TripLimit> limit = find_limit(loop, may_assume);
  open_loops_.erase(&loop);
  if (!limit) keep_assumptions(before);
  if (limit && may_assume) facts_.clear();
  return limits_[&loop] = limit;
}

// LLVM writes the end of a loop that may be empty as max(n, 1).
Formula Prover::without_extremes(const Formula& formula, const Facts& known) {
  return formula.substituted([&](unsigned number) {
    const auto* extreme = dyn_cast<MinMaxIntrinsic>(values_.variable(number).value);
    const Variable::Kind kind = values_.variable(number).kind;
    if (extreme == nullptr || (kind != Variable::Signed && extreme->getType()->isIntegerTy(64)))
      return Formula::variable(number);
    const bool is_signed = extreme->isSigned();
    const Exact left = values_.of(extreme->getLHS(), is_signed);
    const Exact right = values_.of(extreme->getRHS(), is_signed);
    const std::int64_t side = ICmpInst::isGT(extreme->getPredicate()) ? 1 : -1;
    const bool is_same_kind = is_signed == (kind == Variable::Signed);
    if (establish(known, left.needs, false) && establish(known, right.needs, false))
      for (const auto& [chosen, other] : {std::pair(left.value, right.value), {right.value, left.value}})
        if (proves(known, (chosen - other) * side) &&
            (is_same_kind || (proves(known, chosen) && (is_signed || extreme->getType()->isIntegerTy(64)))))
          return chosen;
    return Formula::variable(number);
  });
}

std::optional<TripLimit> Prover::find_limit(const Loop& loop, bool may_assume) {
  if (!loop.isLoopSimplifyForm()) return std::nullopt;
  const auto* branch = dyn_cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  auto* test = branch != nullptr && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (test == nullptr || !loop.isLoopExiting(loop.getLoopLatch())) return std::nullopt;
  const ICmpInst::Predicate goes_on =
      branch->getSuccessor(0) == loop.getHeader() ? test->getPredicate() : test->getInversePredicate();
  if (goes_on == ICmpInst::ICMP_NE) return limit_by_equality(loop, *test, may_assume);
  if (goes_on == ICmpInst::ICMP_EQ || !is_comparable(*test)) return std::nullopt;

  // The loop goes on while this is at least 0.
  const Exact left = values_.of(test->getOperand(0), test->isSigned());
  const Exact right = values_.of(test->getOperand(1), test->isSigned());
  const bool is_less = ICmpInst::isLT(goes_on) || ICmpInst::isLE(goes_on);
  const Formula slack =
      (is_less ? right.value - left.value : left.value - right.value) - (ICmpInst::isStrictPredicate(goes_on) ? 1 : 0);
  const Formula trip = values_.trip_of(loop);
  const std::optional<Formula> step = values_.step(slack, loop);
  if (!step || step->constant().value_or(0) >= 0) return std::nullopt;
  const std::int64_t stride = -*step->constant();
  TripLimit limit{slack + (trip + 1) * stride, stride};
  if (!is_invariant(limit.room, loop)) return std::nullopt;

  // If nothing wraps on the trips within the limit, then by induction the limit is right.
  const std::size_t before = assumptions_.size();
  Facts needs = left.needs;
  append_range(needs, right.needs);
  for (const Formula& need : needs)
    if (is_invariant(need, loop) && !establish(facts_at(loop.getLoopPreheader()), need, may_assume))
      return std::nullopt;
  if (!establish(facts_at(loop.getLoopPreheader()), limit.room, may_assume)) return std::nullopt;
  Facts known = facts_at(loop.getLoopPreheader());
  known.push_back(limit.room - trip * stride);
  limits_[&loop] = limit;
  if (establish(known, needs, may_assume)) return limit;
  limits_.erase(&loop);
  facts_.clear();
  keep_assumptions(before);
  return std::nullopt;
}

bool Prover::is_invariant(const Formula& formula, const Loop& loop) const {
  return !formula.mentions([&](unsigned number) {
    const Value* value = values_.variable(number).value;
    return isa<BasicBlock>(value) ? loop.contains(cast<BasicBlock>(value)) : !loop.isLoopInvariant(value);
  });
}

std::optional<TripLimit> Prover::limit_by_equality(const Loop& loop, ICmpInst& test, bool may_assume) {
  const Type* type = test.getOperand(0)->getType();
  if (!type->isPointerTy() && !is_comparable(test)) return std::nullopt;
  const unsigned bits = type->isPointerTy() ? 64 : type->getIntegerBitWidth();
  const Exact left = values_.modular(test.getOperand(0));
  const Exact right = values_.modular(test.getOperand(1));
  const Formula gap = values_.narrowed(right.value - left.value, bits).value_or(Formula());
  const Formula trip = values_.trip_of(loop);
  const std::optional<Formula> step = values_.step(gap, loop);
  if (!step || step->constant().value_or(0) == 0) return std::nullopt;
  const std::optional<Formula> quotient = divided(gap - trip * *step, -*step->constant());
  if (!quotient || !is_invariant(*quotient, loop)) return std::nullopt;

  Facts needs = left.needs;
  append_range(needs, right.needs);
  if (!all_of(needs, [&](const Formula& need) { return is_invariant(need, loop); }) ||
      !establish(facts_at(loop.getLoopPreheader()), needs, may_assume))
    return std::nullopt;
  const Formula room = without_extremes(*quotient, facts_at(loop.getLoopPreheader()));
  // One 64-bit value is the count as it stands, since a loop that has no other way out does not run 2^63 times.
  const Formula variable_part = room.without_constant();
  if (bits == 64 && loop.getExitingBlock() != nullptr && variable_part.size() == 2 &&
      std::abs(static_cast<std::int64_t>(variable_part.terms().begin()->second)) == 1)
    return TripLimit{room};
  needs = {room};
  if (bits < 64) needs.push_back(-room + ((std::int64_t{1} << bits) / std::abs(*step->constant()) - 1));
  if (!establish(facts_at(loop.getLoopPreheader()), needs, may_assume)) return std::nullopt;
  return TripLimit{room};
}

void Prover::add_condition(Value* condition, bool holds, Facts& facts, unsigned depth) {
  Value* first = nullptr;
  Value* second = nullptr;
  if (depth > deepest_condition || facts.size() >= most_facts) return;
  if (match(condition, m_Not(m_Value(first)))) return add_condition(first, !holds, facts, depth + 1);
  if (holds ? match(condition, m_LogicalAnd(m_Value(first), m_Value(second)))
            : match(condition, m_LogicalOr(m_Value(first), m_Value(second)))) {
    add_condition(first, holds, facts, depth + 1);
    return add_condition(second, holds, facts, depth + 1);
  }
  // LICM computes a condition before the region that branches on it.
  if (is_capture(condition))
    if (const auto region = region_of(*cast<Argument>(condition)->getParent()))
      return add_condition(region->operand_for(*cast<Argument>(condition)), holds, facts, depth + 1);
  auto* test = dyn_cast<ICmpInst>(condition);
  if (test == nullptr || !is_comparable(*test)) return;

  ICmpInst::Predicate predicate = holds ? test->getPredicate() : test->getInversePredicate();
  first = test->getOperand(0);
  second = test->getOperand(1);
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
    std::swap(first, second);
    predicate = ICmpInst::getSwappedPredicate(predicate);
  }
  for (const bool is_signed : {true, false}) {
    if (ICmpInst::isSigned(predicate) && !is_signed) return;
    const Exact low = values_.of(first, is_signed);
    const Exact high = values_.of(second, is_signed);
    if (!establish(facts, low.needs, false) || !establish(facts, high.needs, false)) continue;
    const Formula gap = high.value - low.value;
    if (predicate == ICmpInst::ICMP_EQ) {
      facts.insert(facts.end(), {gap, -gap});
    } else if (predicate == ICmpInst::ICMP_NE) {
      for (const Formula& side : {gap, -gap})
        if (proves(facts, side)) facts.push_back(side - 1);
    } else if (ICmpInst::isSigned(predicate) == is_signed || proves(facts, high.value)) {
      // Below a number that is not negative, the sign makes no difference.
      if (ICmpInst::isSigned(predicate) != is_signed) facts.push_back(low.value);
      facts.push_back(gap - (ICmpInst::isStrictPredicate(predicate) ? 1 : 0));
      return;
    }
  }
}

Facts Prover::facts_at(BasicBlock* block) {
  if (const auto known = facts_.find(block); known != facts_.end()) return known->second;
  Analyses& analyses = values_.analyses_of(*block->getParent());
  Facts facts;
  if (block->isEntryBlock()) {
    if (const std::optional<Region> region = region_of(*block->getParent()))
      facts = facts_at(region->call().getParent());
  } else if (analyses.dominators.isReachableFromEntry(block)) {
    BasicBlock* above = analyses.dominators[block]->getIDom()->getBlock();
    facts = facts_at(above);
    const auto* branch = dyn_cast<BranchInst>(above->getTerminator());
    // A loop's variables mean nothing after it.
    const Loop* left = analyses.loops.getLoopFor(above);
    if (left != nullptr && !left->contains(block)) {
      while (left->getParentLoop() != nullptr && !left->getParentLoop()->contains(block)) left = left->getParentLoop();
      facts = facts_at(analyses.dominators[left->getHeader()]->getIDom()->getBlock());
    } else if (branch != nullptr && branch->isConditional() && block->getSinglePredecessor() == above) {
      add_condition(branch->getCondition(), branch->getSuccessor(0) == block, facts, 0);
    }
    if (const Loop* loop = analyses.loops.getLoopFor(block); analyses.loops.isLoopHeader(block))
      if (const std::optional<TripLimit> limit = limit_of(*loop, false))
        facts.push_back(limit->room - values_.trip_of(*loop) * limit->stride);
  }
  return facts_[block] = facts;
}

namespace {

Value* emit_variable(Builder& builder, const Variable& variable, TripEmitter trip) {
  Value* value = variable.value;
  if (variable.kind == Variable::Trip) return trip(cast<BasicBlock>(value));
  if (value->getType()->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
  if (variable.kind != Variable::Signed && value->getType()->isIntegerTy(64))
    value = builder.CreateTrunc(builder.CreateLShr(value, variable.shift), builder.getInt32Ty());
  return builder.CreateIntCast(value, builder.getInt64Ty(), variable.kind != Variable::Unsigned);
}

template <class Combine>
Value* emit_terms(Builder& builder, const Formula& formula, const ExactValues& values, TripEmitter trip,
                  Combine combine) {
  Value* sum = nullptr;
  // The constant goes last, where addresses that differ only in it share the rest.
  for (const auto& [product, factor] : reverse(formula.terms())) {
    Value* term = nullptr;
    for (const unsigned number : product) {
      Value* part = combine(Instruction::Freeze, emit_variable(builder, values.variable(number), trip), nullptr);
      term = term == nullptr ? part : combine(Instruction::Mul, term, part);
    }
    Value* times = builder.getInt64(factor);
    term = term == nullptr ? times : factor == 1 ? term : combine(Instruction::Mul, term, times);
    sum = sum == nullptr ? term : combine(Instruction::Add, sum, term);
  }
  return sum != nullptr ? sum : builder.getInt64(0);
}

}  // namespace

Value* emit_formula(Builder& builder, const Formula& formula, const ExactValues& values, TripEmitter trip) {
  return emit_terms(builder, formula, values, trip, [&](unsigned operation, Value* left, Value* right) {
    return right == nullptr ? left : builder.CreateBinOp(static_cast<Instruction::BinaryOps>(operation), left, right);
  });
}

// The loop might never have used a variable, which may then be poison.
Value* emit_test(Builder& builder, const Formula& formula, const ExactValues& values, TripEmitter trip) {
  Value* fits = builder.getTrue();
  Value* sum = emit_terms(builder, formula, values, trip, [&](unsigned operation, Value* left, Value* right) {
    if (right == nullptr) return builder.CreateFreeze(left);
    Value* both = builder.CreateBinaryIntrinsic(
        operation == Instruction::Mul ? Intrinsic::smul_with_overflow : Intrinsic::sadd_with_overflow, left, right);
    fits = builder.CreateAnd(builder.CreateNot(builder.CreateExtractValue(both, 1)), fits);
    return builder.CreateExtractValue(both, 0);
  });
  return builder.CreateAnd(builder.CreateIsNotNeg(sum), fits);
}

}  // namespace vcc::compiler
