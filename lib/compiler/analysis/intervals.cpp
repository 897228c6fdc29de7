#include "compiler/analysis/intervals.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

unsigned bits_of(const Value* value) {
  return value->getType()->isIntegerTy() ? value->getType()->getIntegerBitWidth() : 64;
}

bool has_interval(const Value* value) { return value->getType()->isIntOrPtrTy() && bits_of(value) <= 64; }

}  // namespace

Intervals::Intervals(Builder& builder, Function& body, const PerAxis<Interval>& indices, ArrayRef<Value*> captures)
    : builder_(builder), analyses_(body), addresses_(analyses_.loops) {
  SCEVExpander expander(analyses_.evolution, "");
  for (const Loop* loop : analyses_.loops.getLoopsInPreorder()) {
    const SCEV* last = analyses_.evolution.getSymbolicMaxBackedgeTakenCount(loop);
    if (!isa<SCEVCouldNotCompute>(last) && !analyses_.evolution.containsAddRecurrence(last) &&
        expander.isSafeToExpand(last) && loop->getLoopPredecessor() != nullptr)
      last_trips_[loop->getHeader()] =
          expander.expandCodeFor(last, nullptr, loop->getLoopPredecessor()->getTerminator());
  }
  for (const Argument& parameter : body.args()) order_.try_emplace(&parameter, order_.size());
  for (const BasicBlock& block : body) {
    order_.try_emplace(&block, order_.size());
    for (const Instruction& instruction : block) order_.try_emplace(&instruction, order_.size());
  }

  for (unsigned axis = 0; axis < region_axes; ++axis) known_[body.getArg(axis)] = indices[axis];
  for (const auto& [parameter, capture] : zip_equal(parameters_of(body, Region::first_body_capture), captures)) {
    if (!has_interval(capture) || parameter->use_empty()) continue;
    Value* number = capture->getType()->isPointerTy() ? builder.CreatePtrToInt(capture, builder.getInt64Ty())
                                                      : builder.CreateSExt(capture, builder.getInt64Ty());
    number = builder.CreateFreeze(number);
    known_[parameter] = {number, number};
  }
}

Interval Intervals::bytes_of(ArrayRef<Instruction*> accesses, const Polynomial& offset) {
  // The taps of a stencil's row differ only by constants.
  struct Row {
    Polynomial start;
    std::int64_t first;
    std::int64_t last;
  };
  std::vector<Row> rows;
  for (const Instruction* access : accesses) {
    const Polynomial address = addresses_.of(getLoadStorePointerOperand(access)) - offset;
    const Polynomial start = address.without_constant();
    const std::int64_t first = (address - start).constant().value_or(0);
    auto row = std::ranges::find(rows, start, &Row::start);
    if (row == rows.end()) row = rows.insert(row, {start, first, first});
    row->first = std::min(row->first, first);
    row->last =
        std::max(row->last, static_cast<std::int64_t>(static_cast<std::uint64_t>(first) + access_size(*access) - 1));
  }
  std::optional<Interval> all;
  for (const auto& [start, first, last] : rows) {
    const Interval starts = of(start);
    Value* low = builder_.CreateAdd(wide(starts.low), wide(builder_.getInt64(static_cast<std::uint64_t>(first))));
    const Interval row = fitted(
        low, builder_.CreateAdd(wide(starts.high), wide(builder_.getInt64(static_cast<std::uint64_t>(last)))), 64);
    all = all ? hull(*all, row) : row;
  }
  return *all;
}

Interval Intervals::of(const Polynomial& sum, unsigned bits) {
  // In the order of the body, so that the code is the same from run to run.
  const auto place = [&](const Value* variable) { return order_.lookup(variable); };
  const auto comes_before = [&](const auto& left, const auto& right) {
    return std::ranges::lexicographical_compare(left.first, right.first, {}, place, place);
  };
  std::vector<std::pair<Polynomial::Product, std::uint64_t>> terms(sum.terms().begin(), sum.terms().end());
  for (auto& term : terms) std::ranges::sort(term.first, {}, place);
  std::ranges::sort(terms, comes_before);

  Value* low = wide(builder_.getInt64(0));
  Value* high = low;
  for (const auto& [variables, factor] : terms) {
    Interval term{builder_.getInt64(factor), builder_.getInt64(factor)};
    for (const Value* variable : variables) term = product(term, of(variable));
    low = builder_.CreateAdd(low, wide(term.low));
    high = builder_.CreateAdd(high, wide(term.high));
  }
  return fitted(low, high, bits);
}

Interval Intervals::of(const Value* value) {
  if (const auto known = known_.find(value); known != known_.end()) return known->second;
  if (const auto* header = dyn_cast<BasicBlock>(value)) return trips_of(*analyses_.loops.getLoopFor(header));
  if (!has_interval(value)) return whole(64);
  if (const auto* constant = dyn_cast<ConstantInt>(value)) {
    Value* number = builder_.getInt64(static_cast<std::uint64_t>(constant->getSExtValue()));
    return {number, number};
  }
  // This ends a circle through a phi.
  known_[value] = whole(bits_of(value));
  if (!isa<Instruction>(value)) return known_[value];
  const Polynomial sum = addresses_.of(value);
  const Interval found =
      sum == Polynomial::variable(value) ? derive(*cast<Instruction>(value)) : of(sum, bits_of(value));
  return known_[value] = found;
}

Interval Intervals::trips_of(const Loop& loop) {
  Interval trips{builder_.getInt64(0), whole(64).high};
  if (const Value* last_trip = last_trips_.lookup(loop.getHeader())) {
    const Interval last = of(last_trip);
    // A count is unsigned.
    trips.high = choose(is_natural(last), last, trips).high;
  }
  return known_[loop.getHeader()] = trips;
}

Interval Intervals::derive(const Instruction& instruction) {
  if (const std::optional<Interval> found = derive_from_operands(instruction)) return *found;
  if (!instruction.getType()->isIntegerTy()) return whole(64);
  const ConstantRange range = computeConstantRange(&instruction, true, false);
  return {builder_.getInt(range.getSignedMin().sext(64)), builder_.getInt(range.getSignedMax().sext(64))};
}

std::optional<Interval> Intervals::derive_from_operands(const Instruction& instruction) {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    if (analyses_.loops.isLoopHeader(phi->getParent())) return std::nullopt;
    Interval all = of(phi->getIncomingValue(0));
    for (const Value* incoming : phi->incoming_values()) all = hull(all, of(incoming));
    return all;
  }
  if (!isa<BinaryOperator, SExtInst, ZExtInst, ICmpInst, SelectInst, IntrinsicInst>(instruction) ||
      instruction.mayReadFromMemory() || !all_of(instruction.operand_values(), has_interval))
    return std::nullopt;
  if (const auto* compare = dyn_cast<ICmpInst>(&instruction)) return comparison(*compare);

  const unsigned bits = bits_of(&instruction);
  const Interval any = whole(bits);
  const Interval left = of(instruction.getOperand(0));
  const Interval right = instruction.getNumOperands() > 1 ? of(instruction.getOperand(1)) : left;
  const auto each_end = [&](function_ref<Value*(Value*, Value*)> combine) {
    return Interval{combine(left.low, right.low), combine(left.high, right.high)};
  };
  const auto least = [&] { return each_end([&](Value* x, Value* y) { return emit_min(builder_, x, y); }); };
  const auto greatest = [&] { return each_end([&](Value* x, Value* y) { return emit_max(builder_, x, y); }); };
  const auto if_natural = [&](const Interval& then) {
    return choose(builder_.CreateIsNotNeg(builder_.CreateOr(left.low, right.low)), then, any);
  };
  const auto up_to_right = [&] { return choose(is_natural(right), {builder_.getInt64(0), right.high}, any); };
  const auto* constant = dyn_cast<ConstantInt>(right.low);
  const bool is_by_constant =
      constant != nullptr && right.high == right.low && constant->getValue().isStrictlyPositive();
  const auto divided = [&](Instruction::BinaryOps operation) {
    return each_end([&](Value* x, Value* y) { return builder_.CreateBinOp(operation, x, y); });
  };

  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    switch (call->getIntrinsicID()) {
      case Intrinsic::smin: return least();
      case Intrinsic::smax: return greatest();
      case Intrinsic::umax: return if_natural(greatest());
      case Intrinsic::umin: {
        const Interval otherwise = up_to_right();
        return choose(builder_.CreateIsNotNeg(builder_.CreateOr(left.low, right.low)), least(), otherwise);
      }
      case Intrinsic::abs: {
        Value* low = emit_max(builder_, wide(left.low), wide(builder_.getInt64(0)));
        low = emit_max(builder_, low, builder_.CreateNeg(wide(left.high)));
        Value* deepest = builder_.CreateNeg(wide(left.low));
        return fitted(low, emit_max(builder_, deepest, wide(left.high)), bits);
      }
      default: return std::nullopt;
    }
  }
  switch (instruction.getOpcode()) {
    case Instruction::SExt: return left;
    case Instruction::ZExt:
      return choose(is_natural(left), left,
                    {builder_.getInt64(0), builder_.getInt64(maxUIntN(bits_of(instruction.getOperand(0))))});
    case Instruction::Mul: {
      const Interval exact = product(left, right);
      Value* low = wide(exact.low);
      return fitted(low, wide(exact.high), bits);
    }
    case Instruction::Select: {
      const Interval otherwise = of(instruction.getOperand(2));
      const Interval either = hull(right, otherwise);
      const Interval unless_true = choose(is_natural(left), otherwise, either);
      return choose(builder_.CreateIsNeg(left.high), right, unless_true);
    }
    case Instruction::SDiv: return is_by_constant ? divided(Instruction::SDiv) : any;
    case Instruction::UDiv: return is_by_constant ? if_natural(divided(Instruction::SDiv)) : any;
    case Instruction::AShr: return is_by_constant && constant->getValue().ult(bits) ? divided(Instruction::AShr) : any;
    case Instruction::LShr:
      return is_by_constant && constant->getValue().ult(bits) ? if_natural(divided(Instruction::AShr)) : any;
    case Instruction::SRem: return remainder(left, right, true, any);
    case Instruction::URem: return remainder(left, right, false, any);
    case Instruction::Or: return bits == 1 ? least() : any;
    case Instruction::And: {
      if (bits == 1) return greatest();
      const Interval masked = up_to_right();
      if (!is_by_constant || !constant->getValue().isMask()) return masked;
      Value* is_within = builder_.CreateICmpULE(builder_.CreateOr(left.low, left.high), right.low);
      return choose(is_within, left, masked);
    }
    default: return std::nullopt;
  }
}

Interval Intervals::comparison(const ICmpInst& compare) {
  Interval left = of(compare.getOperand(0));
  Interval right = of(compare.getOperand(1));
  CmpInst::Predicate predicate = compare.getPredicate();
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
    std::swap(left, right);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  Value* always = builder_.getFalse();
  Value* never = nullptr;
  if (compare.isEquality()) {
    never = builder_.CreateICmpSLT(left.high, right.low);
    never = builder_.CreateOr(builder_.CreateICmpSGT(left.low, right.high), never);
    if (predicate == CmpInst::ICMP_NE) std::swap(always, never);
  } else {
    always = builder_.CreateICmp(ICmpInst::getSignedPredicate(predicate), left.high, right.low);
    never = builder_.CreateNot(builder_.CreateICmp(ICmpInst::getSignedPredicate(predicate), left.low, right.high));
  }
  const Interval result{builder_.CreateSExt(builder_.CreateNot(never), builder_.getInt64Ty()),
                        builder_.CreateSExt(always, builder_.getInt64Ty())};
  return compare.isUnsigned()
             ? choose(builder_.CreateIsNotNeg(builder_.CreateOr(left.low, right.low)), result, whole(1))
             : result;
}

// Between two multiples of the divisor, it only subtracts.
Interval Intervals::remainder(const Interval& dividend, const Interval& divisor, bool is_signed,
                              const Interval& otherwise) {
  Value* period = emit_max(builder_, divisor.low, builder_.getInt64(1));
  Value* multiple = builder_.CreateMul(builder_.CreateSDiv(dividend.low, period), period);
  const Interval rest{builder_.CreateSub(dividend.low, multiple), builder_.CreateSub(dividend.high, multiple)};
  Value* stays = builder_.CreateICmpEQ(period, divisor.high);
  stays = builder_.CreateAnd(builder_.CreateICmpSLT(rest.high, period), stays);
  stays = builder_.CreateAnd(is_natural(dividend), stays);
  Value* low = builder_.getInt64(0);
  if (is_signed) {
    Value* deepest = builder_.CreateNeg(divisor.high);
    low = builder_.CreateSelect(is_natural(dividend), low, deepest);
  }
  const Interval bounded = choose(stays, rest, {low, divisor.high});
  return choose(builder_.CreateICmpEQ(period, divisor.low), bounded, otherwise);
}

Interval Intervals::product(const Interval& left, const Interval& right) {
  Value* low = nullptr;
  Value* high = nullptr;
  const auto ends = [](const Interval& interval) {
    return interval.low == interval.high ? Values{interval.low} : Values{interval.low, interval.high};
  };
  for (Value* x : ends(left)) {
    for (Value* y : ends(right)) {
      Value* wide_x = wide(x);
      Value* corner = builder_.CreateMul(wide_x, wide(y));
      low = low == nullptr ? corner : emit_min(builder_, low, corner);
      high = high == nullptr ? corner : emit_max(builder_, high, corner);
    }
  }
  // A single number may wrap, as it does in the body.
  if (low != high) return fitted(low, high, 64);
  Value* number = builder_.CreateTrunc(low, builder_.getInt64Ty());
  return {number, number};
}

Interval Intervals::whole(unsigned bits) const {
  return {builder_.getInt64(static_cast<std::uint64_t>(minIntN(bits))),
          builder_.getInt64(static_cast<std::uint64_t>(maxIntN(bits)))};
}

Interval Intervals::choose(Value* condition, const Interval& then, const Interval& otherwise) {
  return {builder_.CreateSelect(condition, then.low, otherwise.low),
          builder_.CreateSelect(condition, then.high, otherwise.high)};
}

Interval Intervals::hull(const Interval& first, const Interval& second) {
  return {emit_min(builder_, first.low, second.low), emit_max(builder_, first.high, second.high)};
}

// What might wrap could be anything.
Interval Intervals::fitted(Value* wide_low, Value* wide_high, unsigned bits) {
  const Interval any = whole(bits);
  Value* fits = builder_.CreateICmpSGE(wide_low, wide(any.low));
  fits = builder_.CreateAnd(builder_.CreateICmpSLE(wide_high, wide(any.high)), fits);
  return choose(
      fits,
      {builder_.CreateTrunc(wide_low, builder_.getInt64Ty()), builder_.CreateTrunc(wide_high, builder_.getInt64Ty())},
      any);
}

}  // namespace vcc::compiler
