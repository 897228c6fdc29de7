#include "compiler/analysis/periods.hpp"

#include <llvm/IR/PatternMatch.h>

#include <numeric>

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/lane_builtins.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

// An index is a short formula, and these searches keep no notes.
constexpr unsigned deepest_formula = 10;

class PeriodFinder {
 public:
  explicit PeriodFinder(const Variances& variances) : variances_(variances) {}

  std::optional<Period> of(const Value* value, unsigned depth = 0) const {
    if (const Variance variance = variances_.of(value); !variance.varying) return Period{1, variance.stride};
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || !is_pure(*instruction) || depth == deepest_formula) return std::nullopt;
    if (const std::optional<Period> period = of_division(*instruction)) return period;
    if (const std::optional<LinearSum> sum = as_linear(*instruction)) return of_sum(*sum, depth + 1);
    if (isa<SExtInst, ZExtInst>(instruction) &&
        is_exact(instruction->getOperand(0), isa<SExtInst>(instruction) || instruction->hasNonNeg(), depth))
      return of(instruction->getOperand(0), depth + 1);

    // Whatever it computes, it repeats when its operands do.
    Period all{1, 0};
    for (const Value* operand : instruction->operands()) {
      const std::optional<Period> period = of(operand, depth + 1);
      if (!period || period->step != 0) return std::nullopt;
      all.lanes = std::lcm(all.lanes, period->lanes);
    }
    return if_short(all);
  }

 private:
  static std::optional<Period> if_short(Period period) {
    return period.lanes <= longest_period ? std::optional(period) : std::nullopt;
  }

  std::optional<Period> of_sum(const LinearSum& sum, unsigned depth) const {
    Period all{1, 0};
    for (const auto& [value, factor] : sum.terms) {
      const std::optional<Period> period = of(value, depth);
      if (!period || !isInt<24>(period->step) || !isInt<24>(factor)) return std::nullopt;
      const unsigned lanes = std::lcm(all.lanes, period->lanes);
      all = {lanes, all.step * (lanes / all.lanes) + factor * period->step * (lanes / period->lanes)};
      if (lanes > longest_period) return std::nullopt;
    }
    return all;
  }

  std::optional<Period> of_division(const Instruction& instruction) const {
    const APInt* constant = nullptr;
    if (!isa<BinaryOperator>(instruction) || !match(instruction.getOperand(1), m_APInt(constant)) ||
        !constant->isSignedIntN(8))
      return std::nullopt;
    const Value* dividend = instruction.getOperand(0);
    const std::int64_t stride = variances_.of(dividend).stride;
    const std::int64_t number = constant->getSExtValue();
    const auto after = [&](std::int64_t divisor, std::int64_t unit) -> std::optional<Period> {
      if (divisor <= 0 || stride == 0 || !isInt<8>(stride)) return std::nullopt;
      const std::int64_t common = std::gcd(divisor, stride);
      return if_short({static_cast<unsigned>(divisor / common), stride / common * unit});
    };
    // The low bits are right even where the dividend wraps.
    if (instruction.getOpcode() == Instruction::And)
      return constant->isMask()              ? after(number + 1, 0)
             : constant->isNegatedPowerOf2() ? after(-number, -number)
                                             : std::nullopt;
    if (lane_builtin(*dividend) != LaneBuiltin::NonNegative) return std::nullopt;
    if (match(&instruction, m_IDiv(m_Value(), m_Value()))) return after(number, 1);
    if (match(&instruction, m_IRem(m_Value(), m_Value()))) return after(number, 0);
    return match(&instruction, m_Shr(m_Value(), m_Value())) && constant->ult(8) ? after(1 << number, 1) : std::nullopt;
  }

  // Whether nothing wraps on the way to it.
  bool is_exact(const Value* value, bool is_signed, unsigned depth) const {
    if (variances_.of(value).same_in_lanes() || lane_builtin(*value) == LaneBuiltin::NonNegative) return true;
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || depth == deepest_formula) return false;
    if (of_division(*instruction)) return lane_builtin(*instruction->getOperand(0)) == LaneBuiltin::NonNegative;
    const bool keeps_range = isa<OverflowingBinaryOperator, TruncInst>(instruction) &&
                             (is_signed ? instruction->hasNoSignedWrap() : instruction->hasNoUnsignedWrap());
    return keeps_range && all_of(instruction->operands(),
                                 [&](const Value* operand) { return is_exact(operand, is_signed, depth + 1); });
  }

  const Variances& variances_;
};

class StrideGuesser {
 public:
  explicit StrideGuesser(const Variances& variances) : variances_(variances) {}

  std::optional<std::int64_t> of(const Value* value, unsigned depth = 0) {
    if (const Variance variance = variances_.of(value); !variance.varying) return variance.stride;
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || depth == deepest_formula) return std::nullopt;
    if (const auto* phi = dyn_cast<PHINode>(instruction)) return follows_links(*phi) ? std::optional(0) : std::nullopt;
    if (isa<SExtInst, ZExtInst, FreezeInst>(instruction)) return of(instruction->getOperand(0), depth + 1);
    if (const std::optional<LinearSum> sum = as_linear(*instruction)) {
      bool is_known = true;
      const std::int64_t stride = sum->step(
          [&](Value* term) {
            const std::optional<std::int64_t> step = of(term, depth + 1);
            is_known &= step.has_value();
            return step.value_or(0);
          },
          64);
      return is_known ? std::optional(stride) : std::nullopt;
    }
    if (!isa<BinaryOperator>(instruction)) return std::nullopt;
    const unsigned moving =
        instruction->isCommutative() && variances_.of(instruction->getOperand(0)).same_in_lanes() ? 1 : 0;
    const Value* shared = instruction->getOperand(1 - moving);
    if (!variances_.of(shared).same_in_lanes()) return std::nullopt;
    const std::optional<std::int64_t> stride = of(instruction->getOperand(moving), depth + 1);
    if (!stride || *stride == 0) return stride;
    return wrapped(*instruction, shared, *stride);
  }

 private:
  // Of an index that is cut at a size which is not known, and so is likely to be large.
  static std::optional<std::int64_t> wrapped(const Instruction& operation, const Value* size, std::int64_t stride) {
    if (isa<Constant>(size)) return std::nullopt;
    if (match(&operation, m_CombineOr(m_IDiv(m_Value(), m_Value()), m_Shr(m_Value(), m_Value())))) return 0;
    if (match(&operation, m_IRem(m_Value(), m_Value()))) return stride;
    if (operation.getOpcode() != Instruction::And) return std::nullopt;
    return match(size, m_CombineOr(m_Neg(m_Value()), m_Shl(m_AllOnes(), m_Value()))) ? 0 : stride;
  }

  // Whether all lanes start at the same place, and go on by what they load from there.
  bool follows_links(const PHINode& phi) const {
    const Loop* loop = variances_.flow().loops().getLoopFor(phi.getParent());
    if (loop == nullptr || loop->getHeader() != phi.getParent() ||
        !variances_.of(phi.getIncomingValueForBlock(loop->getLoopPreheader())).same_in_lanes())
      return false;
    return any_of(inputs_of(phi.getIncomingValueForBlock(loop->getLoopLatch())), [&](const Value* input) {
      const auto* load = dyn_cast<LoadInst>(input);
      return load != nullptr && loop->contains(load) && depends_on(load, &phi);
    });
  }

  const Variances& variances_;
};

}  // namespace

std::optional<Period> period_of(const Value* value, const Variances& variances) {
  return PeriodFinder(variances).of(value);
}

std::optional<std::int64_t> likely_stride(const Value* address, const Variances& variances) {
  return StrideGuesser(variances).of(address);
}

}  // namespace vcc::compiler
