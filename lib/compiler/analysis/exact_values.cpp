#include "compiler/analysis/exact_values.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr unsigned deepest_value = 32;
constexpr unsigned deepest_definition = 4;
constexpr std::size_t largest_formula = 64;
constexpr std::int64_t largest_factor = std::int64_t{1} << 40;
constexpr std::int64_t largest_long = std::int64_t{1} << 62;

double largest_factor_of(const Formula& formula) {
  double largest = 0;
  for (const std::uint64_t factor : make_second_range(formula.terms()))
    largest = std::max(largest, std::abs(static_cast<double>(static_cast<std::int64_t>(factor))));
  return largest;
}

unsigned width_of(const Value* value) {
  return value->getType()->isPointerTy() ? 64 : value->getType()->getIntegerBitWidth();
}

bool is_number(const Value* value) { return value->getType()->isIntOrPtrTy() && width_of(value) <= 64; }

Exact combined(Formula value, const Exact& left, const Exact& right) {
  Exact result{std::move(value), left.needs};
  for (const Formula& need : right.needs)
    if (!is_contained(result.needs, need)) result.needs.push_back(need);
  return result;
}

Exact operator+(const Exact& left, const Exact& right) { return combined(left.value + right.value, left, right); }
Exact operator*(const Exact& left, const Exact& right) { return combined(left.value * right.value, left, right); }

std::optional<Exact> if_small(Exact exact) {
  if (exact.value.size() > largest_formula || exact.needs.size() > largest_formula) return std::nullopt;
  return exact;
}

}  // namespace

bool ExactValues::is_moderate(const Formula& formula) {
  return largest_factor_of(formula) <= static_cast<double>(largest_factor);
}

BasicBlock* ExactValues::block_at_home(BasicBlock* block) const {
  while (block->getParent() != &home_) {
    const std::optional<Region> region = region_of(*block->getParent());
    if (!region) return nullptr;
    block = region->call().getParent();
  }
  return block;
}

bool ExactValues::varies(unsigned number, const Loop& loop) const {
  Value* value = variable(number).value;
  BasicBlock* block = dyn_cast<BasicBlock>(value);
  if (auto* instruction = dyn_cast<Instruction>(value)) block = instruction->getParent();
  if (auto* parameter = dyn_cast<Argument>(value)) block = &parameter->getParent()->getEntryBlock();
  if (block == nullptr || (isa<Argument>(value) && block->getParent() == &home_)) return false;
  block = block_at_home(block);
  return block != nullptr && loop.contains(block);
}

// What a capture of a region inside `home` stands for, or null.
Value* ExactValues::captured(Value* value) const {
  auto* parameter = dyn_cast<Argument>(value);
  if (!is_capture(value) || parameter->getParent() == &home_ ||
      block_at_home(&parameter->getParent()->front()) == nullptr)
    return nullptr;
  return region_of(*parameter->getParent())->operand_for(*parameter);
}

Exact ExactValues::modular(Value* value, unsigned depth) {
  if (const auto* constant = dyn_cast<ConstantInt>(value)) return {Formula(constant->getSExtValue())};
  if (Value* outer = captured(value)) return modular(outer, depth);
  if (const auto known = modular_.find(value); known != modular_.end()) return known->second;
  auto* instruction = dyn_cast<Instruction>(value);
  std::optional<Exact> derived =
      instruction != nullptr && depth < deepest_value ? derive_modular(*instruction, depth + 1) : std::nullopt;
  if (derived) derived = if_small(*derived);
  return modular_.insert_or_assign(value, derived ? *derived : Exact{leaf(Variable::Signed, value)}).first->second;
}

std::optional<Exact> ExactValues::derive_modular(Instruction& instruction, unsigned depth) {
  FunctionState& state = state_of(*instruction.getFunction());
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    if (!state.addresses.is_counter(*phi)) return std::nullopt;
    const Loop& loop = *state.analyses.loops.getLoopFor(phi->getParent());
    const std::optional<Polynomial> step = state.addresses.of(phi).step(loop.getHeader());
    if (!step || step->size() > 4) return std::nullopt;
    Exact growth{Formula()};
    for (const auto& [product, factor] : step->terms()) {
      Exact term{Formula(static_cast<std::int64_t>(factor))};
      for (const Value* part : product) {
        if (!isa<BasicBlock>(part) && !is_number(part)) return std::nullopt;
        auto* known = const_cast<Value*>(part);
        term = term * (isa<BasicBlock>(known) ? Exact{leaf(Variable::Trip, known)} : modular(known, depth));
      }
      growth = growth + term;
    }
    return modular(phi->getIncomingValueForBlock(loop.getLoopPredecessor()), depth) + growth * Exact{trip_of(loop)};
  }
  if (instruction.getNumOperands() == 0 || !is_number(instruction.getOperand(0))) return std::nullopt;
  if (const std::optional<LinearSum> linear = as_linear(instruction)) {
    Exact sum{Formula(linear->constant)};
    for (const auto& [part, factor] : linear->terms) sum = sum + modular(part, depth) * Exact{Formula(factor)};
    return sum;
  }
  Value* source = instruction.getOperand(0);
  const APInt* constant = nullptr;
  if (instruction.getOpcode() == Instruction::Mul) {
    const Exact left = modular(source, depth);
    return left * modular(instruction.getOperand(1), depth);
  }
  if (isa<SExtInst, ZExtInst>(instruction) && width_of(source) > 1)
    return exact(source, isa<SExtInst>(instruction) || instruction.hasNonNeg(), depth);
  if (width_of(source) == 64 && isa<LoadInst>(source) && match(&instruction, m_Shr(m_Value(), m_SpecificInt(32))))
    return Exact{leaf(instruction.getOpcode() == Instruction::AShr ? Variable::Half : Variable::Unsigned, source, 32)};
  // These two are how LLVM writes a truncation and an extension together.
  if (width_of(source) == 64 && match(&instruction, m_AShr(m_Value(), m_APInt(constant))) && constant->ule(32)) {
    const auto shift = static_cast<unsigned>(constant->getZExtValue());
    return bits_of(source, shift, 64 - shift, true, depth);
  }
  if (width_of(source) == 64 && match(&instruction, m_And(m_Value(), m_APInt(constant))) && constant->isShiftedMask() &&
      constant->getActiveBits() >= 31 && constant->getActiveBits() <= 40)
    if (const auto field = bits_of(source, constant->countr_zero(), constant->popcount(), false, depth))
      return *field * Exact{Formula(std::int64_t{1} << constant->countr_zero())};
  return std::nullopt;
}

// A variable's own value is no more than 2^63, and a trip far less.
bool ExactValues::may_pass_64_bits(const Formula& formula) const {
  double weight = 0;
  for (const auto& [product, factor] : formula.terms()) {
    double term = std::abs(static_cast<double>(static_cast<std::int64_t>(factor)));
    for (const unsigned number : product) {
      const Variable& part = variable(number);
      term *= part.kind == Variable::Trip
                  ? 0x1p62
                  : std::ldexp(1, static_cast<int>(part.kind == Variable::Signed ? width_of(part.value) - 1 : 32));
    }
    weight += term;
  }
  return weight >= 0x1p64;
}

std::optional<Formula> ExactValues::narrowed(const Formula& formula, unsigned bits) {
  bool is_too_wide = false;
  const Formula halved = formula.substituted([&](unsigned number) {
    const auto [kind, value, shift, definition] = variable(number);
    if (bits > 32 || kind == Variable::Trip || (kind == Variable::Signed && isa<Argument>(value)) ||
        width_of(value) <= bits) {
      const bool wraps_back = kind == Variable::Unsigned && width_of(value) == bits;
      return wraps_back ? leaf(Variable::Signed, value) : Formula::variable(number);
    }
    if (value->getType()->isIntegerTy() && ComputeMaxSignificantBits(value, home_.getDataLayout()) <= bits)
      return Formula::variable(number);
    is_too_wide |= bits < 31 || !value->getType()->isIntegerTy() || (width_of(value) != 64 && width_of(value) != 32);
    return is_too_wide ? Formula() : leaf(width_of(value) == 64 ? Variable::Half : Variable::Signed, value, shift);
  });
  Formula result;
  for (const auto& [product, factor] : halved.terms())
    result = result + Formula::term(product, SignExtend64(factor, bits));
  return !is_too_wide && is_moderate(result) ? std::optional(result) : std::nullopt;
}

// So many of the value's bits from `low` on, as a number. Those below must be zero.
std::optional<Exact> ExactValues::bits_of(Value* value, unsigned low, unsigned count, bool is_signed, unsigned depth) {
  const Exact whole = modular(value, depth);
  Formula shifted;
  for (const auto& [product, factor] : whole.value.terms()) {
    if (static_cast<unsigned>(countr_zero(factor)) < low) return std::nullopt;
    shifted = shifted + Formula::term(product, static_cast<std::int64_t>(factor >> low));
  }
  const std::optional<Formula> narrow = narrowed(shifted, count);
  if (!narrow || narrow->constant()) return std::nullopt;
  Exact field{*narrow, whole.needs};
  const auto& [first, factor] = *narrow->terms().begin();
  if (!is_signed && count == 32 && narrow->size() == 2 && factor == 1)
    if (const Variable& only = variable(first.front());
        only.kind == Variable::Half || (only.kind == Variable::Signed && width_of(only.value) == 32))
      return Exact{leaf(Variable::Unsigned, only.value, only.shift), whole.needs};
  const std::int64_t half = count >= 63 ? largest_long : std::int64_t{1} << (count - 1);
  field.needs.push_back(is_signed ? field.value + half : field.value);
  if (is_signed || count < 64 || may_pass_64_bits(field.value))
    field.needs.push_back(-field.value + (is_signed || count >= 63 ? half - 1 : 2 * half - 1));
  return field;
}

Exact ExactValues::opaque(Value* value, bool is_signed) {
  const Formula self = leaf(Variable::Signed, value);
  if (is_signed || computeKnownBits(value, home_.getDataLayout()).isNonNegative()) return {self};
  return width_of(value) > 32 ? Exact{self, {self}} : Exact{leaf(Variable::Unsigned, value)};
}

Exact ExactValues::exact(Value* value, bool is_signed, unsigned depth) {
  if (const auto* constant = dyn_cast<ConstantInt>(value)) {
    const bool is_whole = is_signed || constant->getBitWidth() == 64;
    const Formula number(is_whole ? constant->getSExtValue() : static_cast<std::int64_t>(constant->getZExtValue()));
    const bool fits = is_moderate(number) && (is_signed || *number.constant() >= 0);
    return fits ? Exact{number} : Exact{Formula(), {Formula(-1)}};
  }
  if (Value* outer = captured(value)) return exact(outer, is_signed, depth);
  if (const auto known = exact_.find({value, is_signed}); known != exact_.end()) return known->second;
  auto* instruction = dyn_cast<Instruction>(value);
  std::optional<Exact> result;
  if (instruction != nullptr && depth < deepest_value) {
    result = from_flags(*instruction, is_signed, depth + 1);
    if (result) result = is_moderate(result->value) ? if_small(*result) : std::nullopt;
    const Formula wrapped = modular(value, depth).value;
    const auto own = numbers_.find({Variable::Signed, value, 0});
    if (!result && (own == numbers_.end() || wrapped != Formula::variable(own->second)))
      result = bits_of(value, 0, width_of(value), is_signed, depth);
  }
  return exact_.insert_or_assign({value, is_signed}, result ? *result : opaque(value, is_signed)).first->second;
}

std::optional<Exact> ExactValues::from_flags(Instruction& instruction, bool is_signed, unsigned depth) {
  if (auto* phi = dyn_cast<PHINode>(&instruction)) return counter_from_flags(*phi, is_signed, depth);
  if (!instruction.getType()->isIntegerTy() || instruction.getNumOperands() == 0 ||
      !is_number(instruction.getOperand(0)))
    return std::nullopt;
  const auto operand = [&](unsigned number) { return exact(instruction.getOperand(number), is_signed, depth); };
  if (isa<ZExtInst>(instruction) || (isa<SExtInst>(instruction) && is_signed)) return modular(&instruction, depth);
  if (instruction.getOpcode() == Instruction::AShr && is_signed) return modular(&instruction, depth);

  const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction);
  const bool is_exact = (disjoint != nullptr && disjoint->isDisjoint()) ||
                        (isa<OverflowingBinaryOperator, TruncInst>(instruction) &&
                         (is_signed ? instruction.hasNoSignedWrap() : instruction.hasNoUnsignedWrap()));
  if (!is_exact) return std::nullopt;
  Exact left = operand(0);
  const APInt* shift = nullptr;
  if (isa<TruncInst>(instruction)) return left;
  if (instruction.getOpcode() == Instruction::Shl) {
    if (!match(instruction.getOperand(1), m_APInt(shift)) || shift->ugt(20)) return std::nullopt;
    return left * Exact{Formula(std::int64_t{1} << shift->getZExtValue())};
  }
  const Exact right = operand(1);
  if (instruction.getOpcode() == Instruction::Sub) return left + right * Exact{Formula(-1)};
  if (instruction.getOpcode() != Instruction::Mul) return left + right;
  if (largest_factor_of(left.value) * largest_factor_of(right.value) > static_cast<double>(largest_factor))
    return std::nullopt;
  return left * right;
}

std::optional<Exact> ExactValues::counter_from_flags(PHINode& phi, bool is_signed, unsigned depth) {
  const Loop* loop = analyses_of(*phi.getFunction()).loops.getLoopFor(phi.getParent());
  if (loop == nullptr || loop->getHeader() != phi.getParent() || !loop->isLoopSimplifyForm()) return std::nullopt;
  Value* next = phi.getIncomingValueForBlock(loop->getLoopLatch());
  Value* step = nullptr;
  if (!match(next, m_c_Add(m_Specific(&phi), m_Value(step))) || !loop->isLoopInvariant(step) ||
      !(is_signed ? cast<Instruction>(next)->hasNoSignedWrap() : cast<Instruction>(next)->hasNoUnsignedWrap()))
    return std::nullopt;
  const Exact start = exact(phi.getIncomingValueForBlock(loop->getLoopPreheader()), is_signed, depth);
  const Exact growth = exact(step, is_signed, depth);
  return start + growth * Exact{trip_of(*loop)};
}

Formula ExactValues::leaf(Variable::Kind kind, Value* value, unsigned shift) {
  const auto [place, is_new] = numbers_.try_emplace({kind, value, shift}, static_cast<unsigned>(2 * variables_.size()));
  Formula self = Formula::variable(place->second);
  if (is_new) {
    Variable& added = variables_.emplace_back(Variable{kind, value, shift});
    ++definition_depth_;
    added.definition = define(added, self);
    --definition_depth_;
  }
  return self;
}

Facts ExactValues::define(const Variable& variable, const Formula& self) {
  const auto& [kind, value, shift, none] = variable;
  if (kind == Variable::Trip) return {self, -self + largest_long};
  if (kind == Variable::Carry) return {self, -self + 1};
  if (!value->getType()->isIntegerTy()) return {};
  const std::int64_t limit = std::int64_t{1} << std::min(width_of(value), 32U);
  if (kind == Variable::Unsigned) {
    const Formula with_sign = leaf(width_of(value) == 64 ? Variable::Half : Variable::Signed, value, shift);
    const Formula excess = self - with_sign - leaf(Variable::Carry, value, shift) * limit;
    return {self, -self + (limit - 1), excess, -excess};
  }
  if (kind == Variable::Half) {
    Facts facts{self + limit / 2, -self + (limit / 2 - 1)};
    const Formula lower_half = leaf(Variable::Signed, value) - self * limit;
    if (shift != 0) facts.insert(facts.end(), {lower_half, -lower_half + (limit - 1)});
    return facts;
  }
  Facts facts;
  const ConstantRange range = computeConstantRangeIncludingKnownBits(value, true, home_.getDataLayout());
  if (range.isEmptySet()) return facts;
  if (const std::int64_t low = range.getSignedMin().getSExtValue(); low > -largest_long) facts.push_back(self - low);
  if (const std::int64_t high = range.getSignedMax().getSExtValue(); high < largest_long) facts.push_back(-self + high);
  if (definition_depth_ <= deepest_definition) define_operation(value, self, facts);
  return facts;
}

void ExactValues::define_operation(Value* value, const Formula& self, Facts& facts) {
  const auto sure = [&](Value* operand, bool is_signed = true) {
    const Exact known = of(operand, is_signed);
    return known.needs.empty() ? std::optional(known.value) : std::nullopt;
  };
  Value* left = nullptr;
  Value* right = nullptr;
  const APInt* constant = nullptr;
  if (auto* parameter = dyn_cast<Argument>(value)) {
    const std::optional<Region> region = region_of(*parameter->getParent());
    const auto operand = region ? sure(region->operand_for(*parameter)) : std::nullopt;
    if (region && !is_capture(value)) facts.push_back(self);
    if (operand) facts.push_back(*operand - self - (is_capture(value) ? 0 : 1));
    if (operand && is_capture(value)) facts.push_back(self - *operand);
  } else if (match(value, m_SMin(m_Value(left), m_Value(right))) ||
             match(value, m_SMax(m_Value(left), m_Value(right)))) {
    const std::int64_t side = match(value, m_SMin(m_Value(), m_Value())) ? 1 : -1;
    for (Value* operand : {left, right})
      if (const auto bound = sure(operand)) facts.push_back((*bound - self) * side);
  } else if (match(value, m_UMin(m_Value(left), m_Value(right)))) {
    // It is at most an operand that is not negative.
    for (Value* operand : {left, right})
      if (const auto bound =
              computeKnownBits(operand, home_.getDataLayout()).isNonNegative() ? sure(operand) : std::nullopt)
        facts.insert(facts.end(), {self, *bound - self});
  } else if (match(value, m_Shr(m_Value(left), m_APInt(constant))) && constant->ugt(0) && constant->ule(20)) {
    const std::int64_t divisor = std::int64_t{1} << constant->getZExtValue();
    if (const auto whole = sure(left, cast<Operator>(value)->getOpcode() == Instruction::AShr))
      facts.insert(facts.end(), {*whole - self * divisor, self * divisor + (divisor - 1) - *whole});
  } else if (match(value, m_IDiv(m_Value(left), m_APInt(constant))) && constant->sgt(1) && constant->slt(1 << 20)) {
    const std::int64_t divisor = constant->getSExtValue();
    const bool is_signed = cast<Operator>(value)->getOpcode() == Instruction::SDiv;
    if (const auto whole = sure(left, is_signed))
      facts.insert(facts.end(),
                   {*whole - self * divisor + (is_signed ? divisor - 1 : 0), self * divisor + (divisor - 1) - *whole});
  }
}

}  // namespace vcc::compiler
