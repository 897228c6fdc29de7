#include "compiler/transform/strip.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include <bit>

#include "compiler/analysis/affine.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr unsigned deepest_expression = 64;
constexpr std::int64_t steepest_strip_slope = std::int64_t{1} << 48;

bool is_integer(const Value* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
}

std::int64_t shorter(std::int64_t left, std::int64_t right) {
  return left == 0 || right == 0 ? left + right : std::min(left, right);
}

// The arithmetic behind the addresses of loads and stores.
SmallSetVector<const Value*, 32> address_parts(ArrayRef<BasicBlock*> blocks) {
  SmallSetVector<const Value*, 32> parts;
  for (const BasicBlock* block : blocks)
    for (const Instruction& instruction : *block)
      if (const Value* address = getLoadStorePointerOperand(&instruction)) parts.insert(address);
  for (std::size_t i = 0; i < parts.size(); ++i)
    if (isa<GetElementPtrInst, BinaryOperator, CastInst, FreezeInst>(parts[i]))
      parts.insert_range(cast<Instruction>(parts[i])->operand_values());
  return parts;
}

}  // namespace

Strip::Strip(ArrayRef<BasicBlock*> blocks, ArrayRef<Counter> counters, function_ref<bool(const Value*)> is_fixed,
             std::int64_t least)
    : counters_(counters) {
  for (const Counter& counter : counters)
    if (is_integer(counter.value) && counter.step > -steepest_strip_slope && counter.step < steepest_strip_slope)
      forms_[counter.value] = {counter.step};
  const auto in_addresses = address_parts(blocks);
  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : *block) {
      if (!isa<BinaryOperator, CastInst, FreezeInst>(instruction) || !is_integer(&instruction)) continue;
      for (Value* operand : instruction.operands())
        if (is_integer(operand) && (isa<ConstantInt>(operand) || is_fixed(operand))) {
          forms_.try_emplace(operand);
          firsts_[operand] = operand;
        }
      const auto form = derive(instruction, least);
      if (!form) continue;
      forms_[&instruction] = *form;
      const std::int64_t slope = forms_.lookup(instruction.getOperand(0)).slope;
      if (form->length != 0 && slope != 0 && in_addresses.contains(&instruction) && cut_of(instruction, slope)) {
        replaced_.push_back(&instruction);
        length_ = shorter(length_, form->length);
      }
    }
  }
}

std::optional<Strip::Cut> Strip::cut_of(Instruction& instruction, std::int64_t slope) {
  const unsigned opcode = instruction.getOpcode();
  if (isa<ZExtInst, SExtInst>(instruction)) return Cut{slope, 0, opcode == Instruction::SExt};
  const APInt* constant = nullptr;
  if (!match(&instruction, m_BinOp(m_Value(), m_APInt(constant))) || constant->isZero()) return std::nullopt;
  const unsigned bits = constant->getBitWidth();
  const auto quotient = [&](std::uint64_t divisor, bool is_signed) {
    const auto by = static_cast<std::int64_t>(divisor);
    return slope % by == 0 ? Cut{slope / by, 0, is_signed} : Cut{0, divisor, is_signed};
  };

  // LLVM writes divisions by powers of two, and what multiplies them, as shifts and masks.
  if (opcode == Instruction::And) {
    const unsigned low = constant->countr_zero();
    if (low > static_cast<unsigned>(std::countr_zero(static_cast<std::uint64_t>(slope))))
      return low < bits - 1 ? std::optional(Cut{0, std::uint64_t{1} << low, false}) : std::nullopt;
    if (!constant->isShiftedMask()) return std::nullopt;
    const unsigned high = constant->getActiveBits();
    if (high == bits - 1) return std::nullopt;
    return Cut{slope, high < bits ? std::uint64_t{1} << high : 0, false};
  }
  if ((opcode == Instruction::LShr || opcode == Instruction::AShr) && constant->ult(bits - 1))
    return quotient(std::uint64_t{1} << constant->getZExtValue(), opcode == Instruction::AShr);
  if (!instruction.isIntDivRem() || constant->isNegative()) return std::nullopt;
  if (opcode == Instruction::UDiv) return quotient(constant->getZExtValue(), false);
  const bool is_signed = opcode != Instruction::URem;
  return Cut{opcode == Instruction::SDiv ? 0 : slope, constant->getZExtValue(), is_signed, is_signed};
}

std::optional<Strip::Form> Strip::derive(Instruction& instruction, std::int64_t least) const {
  Form form;
  std::array<std::int64_t, 2> slopes{};
  for (const Use& operand : instruction.operands()) {
    const auto known = forms_.find(operand);
    if (known == forms_.end() || known->second.depth == deepest_expression) return std::nullopt;
    slopes[operand.getOperandNo()] = known->second.slope;
    form.length = shorter(form.length, known->second.length);
    form.depth = std::max(form.depth, known->second.depth + 1);
  }
  if (slopes[0] == 0 && slopes[1] == 0)
    return isSafeToSpeculativelyExecute(&instruction) ? std::optional(form) : std::nullopt;

  const std::optional<LinearSum> sum =
      isa<FreezeInst>(instruction) ? LinearSum{{{instruction.getOperand(0), 1}}} : as_linear(instruction);
  if (sum) {
    form.slope = sum->step([&](Value* value) { return forms_.lookup(value).slope; },
                           instruction.getType()->getIntegerBitWidth());
    return form.slope > -steepest_strip_slope && form.slope < steepest_strip_slope ? std::optional(form) : std::nullopt;
  }
  const auto cut = slopes[1] == 0 ? cut_of(instruction, slopes[0]) : std::nullopt;
  if (!cut) return std::nullopt;
  form.slope = cut->slope;
  const unsigned bits = instruction.getOperand(0)->getType()->getIntegerBitWidth();
  const auto steps = [&](std::uint64_t period) { return static_cast<std::int64_t>(period) / std::abs(slopes[0]); };
  if (steps(cut->period != 0 ? cut->period : std::uint64_t{1} << std::min(bits, 62U)) < least) return std::nullopt;
  if (cut->period != 0) form.length = shorter(form.length, steps(cut->period));
  return form;
}

void Strip::limit(Builder& builder, const Cut& cut, Value* dividend, std::int64_t slope) {
  auto* type = cast<IntegerType>(dividend->getType());
  // `place` may go from 0 to `highest`.
  const auto confine = [&](Value* place, Value* highest) {
    Value* room = builder.CreateZExt(slope > 0 ? builder.CreateSub(highest, place) : place, builder.getInt64Ty());
    Value* steps = builder.CreateUDiv(room, builder.getInt64(static_cast<std::uint64_t>(std::abs(slope))));
    last_ = last_ != nullptr ? builder.CreateBinaryIntrinsic(Intrinsic::umin, last_, steps) : steps;
  };
  // A power of two has an edge where the dividend wraps anyway.
  if (!std::has_single_bit(cut.period) || cut.towards_zero)
    confine(cut.is_signed ? builder.CreateXor(dividend, APInt::getSignMask(type->getBitWidth())) : dividend,
            Constant::getAllOnesValue(type));
  if (cut.period == 0) return;
  Value* period = ConstantInt::get(type, cut.period);
  Value* highest = ConstantInt::get(type, cut.period - 1);
  if (!cut.towards_zero) return confine(builder.CreateURem(dividend, period), highest);
  Value* rest = builder.CreateSRem(dividend, period);
  confine(builder.CreateSelect(builder.CreateIsNeg(dividend), builder.CreateAdd(rest, highest), rest), highest);
}

Value* Strip::first_value(Builder& builder, Value* value) {
  if (Value* known = firsts_.lookup(value)) return known;
  if (!forms_.contains(value)) return value;  // a fixed value that the splitting of an earlier loop has replaced
  auto& instruction = *cast<Instruction>(value);
  const std::int64_t slope = forms_.lookup(instruction.getOperand(0)).slope;
  Instruction* copy = match(value, m_DisjointOr(m_Value(), m_Value()))
                          ? BinaryOperator::CreateAdd(instruction.getOperand(0), instruction.getOperand(1))
                          : instruction.clone();
  for (Use& operand : copy->operands()) operand.set(first_value(builder, operand));
  // The loop may have computed it only under a condition, without which it is poison.
  copy->dropPoisonGeneratingAnnotations();
  if (const auto cut = slope != 0 ? cut_of(instruction, slope) : std::nullopt) {
    copy->setOperand(0, builder.CreateFreeze(copy->getOperand(0)));
    limit(builder, *cut, copy->getOperand(0), slope);
  }
  return firsts_[value] = builder.Insert(copy);
}

Value* Strip::rewrite(Builder& builder, ArrayRef<Value*> firsts, Value* position) {
  for (const auto& [counter, first] : zip_equal(counters_, firsts)) firsts_[counter.value] = first;
  for (Instruction* instruction : replaced_) first_value(builder, instruction);
  for (Instruction* instruction : replaced_) {
    Builder at(instruction);
    Type* type = instruction->getType();
    Value* moved =
        at.CreateMul(at.CreateTrunc(position, type), ConstantInt::getSigned(type, forms_[instruction].slope));
    instruction->replaceAllUsesWith(at.CreateAdd(firsts_[instruction], moved));
  }
  return last_;
}

}  // namespace vcc::compiler
