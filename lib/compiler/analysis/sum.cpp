#include "compiler/analysis/sum.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/ir/box.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::size_t most_summed_terms = 128;
constexpr std::size_t most_factors = 8;
constexpr std::size_t most_sums = 8;

bool may_regroup(const Instruction& operation) {
  return !isa<FPMathOperator>(operation) || operation.hasAllowReassoc();
}

bool may_fuse(const Instruction& operation) { return !isa<FPMathOperator>(operation) || operation.hasAllowContract(); }

// LLVM multiplies in a narrow type where that cannot overflow.
Value* in_full_width(Value* value) {
  using namespace PatternMatch;
  Value* left = nullptr;
  Value* right = nullptr;
  const bool is_signed = match(value, m_SExt(m_NSWMul(m_Value(left), m_Value(right))));
  if (!is_signed && !match(value, m_ZExt(m_NUWMul(m_Value(left), m_Value(right))))) return value;
  Builder builder(cast<Instruction>(value));
  Value* wide_left = builder.CreateIntCast(left, value->getType(), is_signed);
  return builder.CreateMul(wide_left, builder.CreateIntCast(right, value->getType(), is_signed));
}

// The last of several factors is fused with the addition.
void split_factors(Values& factors, const Instruction& addition) {
  for (std::size_t next = 0; next < factors.size() && factors.size() < most_factors;) {
    auto* product = dyn_cast<BinaryOperator>(in_full_width(factors[next]));
    if (product != nullptr && is_contained({Instruction::Mul, Instruction::FMul}, product->getOpcode()) &&
        (factors.size() == 1 ? may_fuse(addition) && may_fuse(*product)
                             : may_regroup(addition) && may_regroup(*product))) {
      factors[next] = product->getOperand(0);
      factors.push_back(product->getOperand(1));
    } else {
      ++next;
    }
  }
}

void visit_parts(const std::vector<SumPart>& parts, function_ref<void(const SumPart&)> visit) {
  for (const SumPart& part : parts) {
    visit(part);
    visit_parts(part.parts, visit);
  }
}

}  // namespace

Function& with_plain_loops(const Region& region, Optimizer& optimizer) {
  Function& body = *copy_of(region.body());
  if (serialise_regions(body)) optimizer.simplify(body);
  optimizer.run(body, "lower-switch,loop-simplify");
  removeUnreachableBlocks(body);
  return body;
}

bool has_loops(Function& body) { return !Region::in(body).empty() || !LoopInfo(DominatorTree(body)).empty(); }

Sum::Sum(const Region& region, Optimizer& optimizer, std::optional<unsigned> only)
    : body_(&with_plain_loops(region, optimizer)), analyses_(*body_) {
  Function& body = *body_;
  carried = carried_values(analyses_).size();
  refuse_unless(carried != 0, "it has no sum");
  SumChain chain(body, analyses_, only);
  // Formulas replaces phis, and these follow.
  const TrackingVH<Value> first = chain.start;
  SmallVector<SmallVector<TrackingVH<Value>>> operands;
  for (const auto& [instruction, addition] : chain.additions) {
    operands.emplace_back(addition.addend.begin(), addition.addend.end());
    append_range(operands.back(), make_first_range(addition.kept_if));
  }
  formulas_.emplace(body, analyses_);
  start = first;

  const Values& approach = formulas_->conditions(chain.approach);
  for (Value* condition : approach) (Formulas::needs_only(condition, {}) ? preconditions : domain).push_back(condition);
  check_movable(approach, *chain.approach);
  check_movable(start, *chain.approach);

  for (const auto& [entry, values] : zip(chain.additions, operands)) {
    const auto& [instruction, addition] = entry;
    BasicBlock& block = *instruction->getParent();
    auto* conditions = values.begin() + addition.addend.size();
    SumPart term{Values(values.begin(), conditions), formulas_->conditions(&block), addition.subtracts};
    erase_if(term.conditions, [&](Value* condition) { return is_contained(approach, condition); });
    for (const bool holds : make_second_range(addition.kept_if))
      formulas_->add_conditions(term.conditions, *conditions++, holds, block);
    may_reorder &= may_regroup(*instruction);
    add_terms(*instruction, term);
  }
  const std::vector<Region> inner = Region::in(region.body());
  const auto is_plain_sum = [](const Region& each) {
    return each.kind() == RegionKind::Sum && !has_loops(each.body());
  };
  may_reorder |= all_of(inner, is_plain_sum) && loops().size() == 1 && LoopInfo(DominatorTree(region.body())).empty();
}

// Additions come in order, so a loop that is still open is the last part of the one around it.
std::vector<SumPart>& Sum::parts_of(const Loop* loop) {
  if (loop == nullptr) return parts;
  std::vector<SumPart>& around = parts_of(loop->getParentLoop());
  const CountedLoop* counted = &formulas_->counted(loop);
  if (around.empty() || around.back().loop != counted) {
    refuse_unless(!is_contained(loops(), counted), "its loops are interleaved");
    around.push_back({.loop = counted});
  }
  return around.back().parts;
}

void Sum::add_terms(Instruction& addition, SumPart term) {
  using namespace PatternMatch;
  BasicBlock& block = *addition.getParent();
  Value* only = term.factors.size() == 1 ? term.factors.front() : nullptr;
  Value* condition = nullptr;
  Value* value = nullptr;
  // Adding +0 would change a sum of -0.
  const bool ignores_zeros = !isa<FPMathOperator>(addition) || addition.hasNoSignedZeros();
  const auto zero = m_CombineOr(m_AnyZeroFP(), m_ZeroInt());
  if (only != nullptr && ignores_zeros &&
      match(only, m_CombineOr(m_Select(m_Value(condition), m_Value(value), zero),
                              m_Select(m_Value(condition), zero, m_Value(value))))) {
    formulas_->add_conditions(term.conditions, condition, cast<SelectInst>(only)->getTrueValue() == value, block);
    term.factors = {value};
    return add_terms(addition, term);
  }

  auto* inner = dyn_cast_if_present<BinaryOperator>(only);
  const bool subtracts = inner != nullptr && is_contained({Instruction::Sub, Instruction::FSub}, inner->getOpcode());
  if ((subtracts || (inner != nullptr && is_contained({Instruction::Add, Instruction::FAdd}, inner->getOpcode()))) &&
      may_regroup(addition) && may_regroup(*inner)) {
    add_terms(addition, {{inner->getOperand(0)}, term.conditions, term.is_negated});
    return add_terms(addition, {{inner->getOperand(1)}, term.conditions, term.is_negated != subtracts});
  }

  refuse_unless(terms().size() < most_summed_terms, "its sum has too many terms");
  split_factors(term.factors, addition);
  check_movable(term.factors, block);
  check_movable(term.conditions, block);
  parts_of(analyses_.loops.getLoopFor(&block)).push_back(std::move(term));
}

SetVector<Instruction*> Sum::sources_of(ArrayRef<Value*> values) const {
  SetVector<Instruction*> sources;
  const auto add = [&](auto&& more) {
    for (Value* value : more)
      if (auto* instruction = dyn_cast<Instruction>(value)) sources.insert(instruction);
  };
  add(values);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    add(sources[next]->operand_values());
    if (needs_mask(*sources[next])) add(guards_of(*sources[next]));
  }
  return sources;
}

// No other iteration may write what this one reads. Its own earlier writes are the only danger.
void Sum::check_movable(ArrayRef<Value*> values, const BasicBlock& user) {
  for (Instruction* source : sources_of(values)) {
    const Loop* loop = analyses_.loops.getLoopFor(source->getParent());
    const auto* load = dyn_cast<LoadInst>(source);
    const bool is_position = loop != nullptr && source == formulas_->counted(loop).position;
    refuse_unless(
        (loop == nullptr || loop->contains(&user)) &&
            (is_position || is_pure(*source) || source->isIntDivRem() || (load != nullptr && load->isSimple())),
        "a term of its sum cannot be computed by itself");
    if (load == nullptr) continue;
    for (const Instruction& write : instructions(*body_))
      refuse_unless(!write.mayWriteToMemory() || are_apart(write, *load) || !isPotentiallyReachable(&write, load),
                    "it may write what its sum reads");
  }
}

SmallVector<const SumPart*> Sum::terms() const {
  SmallVector<const SumPart*> all;
  visit_parts(parts, [&](const SumPart& part) {
    if (part.loop == nullptr) all.push_back(&part);
  });
  return all;
}

SmallVector<const CountedLoop*> Sum::loops() const {
  SmallVector<const CountedLoop*> all;
  visit_parts(parts, [&](const SumPart& part) {
    if (part.loop != nullptr) all.push_back(part.loop);
  });
  return all;
}

Values Sum::guards_of(const Instruction& instruction) const {
  Values guards = formulas_->conditions(instruction.getParent());
  erase_if(guards, [&](Value* guard) { return is_contained(preconditions, guard); });
  return guards;
}

SmallVector<Instruction*> Sum::risks_of(ArrayRef<Value*> values) const {
  return filter_to_vector(sources_of(values), [](const Instruction* source) { return needs_mask(*source); });
}

Sums separate_sums(const Region& region, Optimizer& optimizer) {
  Sums sums;
  const std::size_t count = sums.emplace_back(region, optimizer, 0).carried;
  refuse_unless(count <= most_sums, "it has too many sums");
  for (unsigned number = 1; number < count; ++number) sums.emplace_back(region, optimizer, number);
  return sums;
}

}  // namespace vcc::compiler
