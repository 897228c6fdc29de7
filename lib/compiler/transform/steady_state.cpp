#include "compiler/transform/steady_state.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/periods.hpp"
#include "compiler/ir/lane_builtins.hpp"
#include "compiler/transform/index_range.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

// A constant up to this is a margin at the start of a row, and a larger one is a size.
constexpr std::int64_t widest_margin = 8;

bool feeds_an_address(Instruction& start) {
  SmallSetVector<Instruction*, 16> reached;
  reached.insert(&start);
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (User* user : reached[i]->users()) {
      if (isa<GetElementPtrInst>(user)) return true;
      if (user->getType()->isIntegerTy() && !isa<LoadInst>(user)) reached.insert(cast<Instruction>(user));
    }
  }
  return false;
}

class SteadyState {
 public:
  SteadyState(Builder& builder, Function& body, Function& range, unsigned axis, ArrayRef<Role> roles)
      : builder_(builder), index_(body.getArg(axis)), roles_(roles), forms_(builder, body, range, axis) {}

  // What the instruction equals in the interior, which this narrows as needed; or null.
  Value* simplify(Instruction& instruction, Assume what) {
    if (isa<SIToFPInst, UIToFPInst>(instruction)) return what == Assume::Everything ? convert(instruction) : nullptr;
    if (!instruction.getType()->isIntegerTy() || (what == Assume::Addresses && !feeds_an_address(instruction)))
      return nullptr;
    if (auto* compare = dyn_cast<ICmpInst>(&instruction))
      return what == Assume::Everything ? decide(*compare) : nullptr;
    if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) return unclamp(*extreme);
    Value* operand = nullptr;
    const APInt* constant = nullptr;
    if (match(&instruction, m_Intrinsic<Intrinsic::abs>(m_Value(operand))))
      return moves(operand) && !is_below(operand, nullptr) ? within(operand, forms_.constant(0), nullptr) : nullptr;
    if (match(&instruction, m_And(m_Value(operand), m_APInt(constant))) && constant->isMask() &&
        constant->countr_one() >= 31)
      return unmask(operand, forms_.widen(instruction.getOperand(1), false));
    if (what == Assume::Everything && has_short_period(instruction)) return mark_dividend(instruction);
    if (match(&instruction, m_IRem(m_Value(), m_Value()))) return unwrap(instruction);
    if (match(&instruction, m_Shr(m_Value(), m_APInt(constant))) && constant->ult(40))
      return unshift(instruction, static_cast<unsigned>(constant->getZExtValue()), what);
    if (match(&instruction, m_ZExtOrSExt(m_Value(operand))) && operand->getType()->isIntegerTy(32))
      return linearise(instruction, 0);
    return nullptr;
  }

  IndexRange& forms() { return forms_; }

 private:
  bool moves(Value* value) {
    const auto form = forms_.of(value);
    return form && form->slope != 0;
  }

  Value* within(Value* value, Value* low, Value* high) {
    forms_.confine(*forms_.of(value), value->getType(), low, high);
    return value;
  }

  bool mentions(const Value* value, function_ref<bool(const Value*)> predicate, unsigned depth = 0) const {
    if (value == nullptr || depth > 6 || isa<PHINode>(value)) return false;
    const auto* instruction = dyn_cast<Instruction>(value);
    return predicate(value) || (instruction != nullptr && any_of(instruction->operands(), [&](const Value* operand) {
                                  return mentions(operand, predicate, depth + 1);
                                }));
  }

  // Whether, in mid-row, `value` is less than `bound`. A test that involves a size guards the end of the row.
  bool is_below(Value* value, const Value* bound) {
    const auto is_size = [&](const Value* part) {
      const auto* parameter = dyn_cast<Argument>(part);
      return parameter != nullptr && roles_[parameter->getArgNo()] != Role::Other;
    };
    const auto* constant = dyn_cast_or_null<ConstantInt>(bound);
    const bool guards_end = mentions(value, is_size) || mentions(bound, is_size) ||
                            (constant != nullptr && constant->getValue().abs().ugt(widest_margin));
    return guards_end == (forms_.of(value)->slope > 0);
  }

  Value* unclamp(MinMaxIntrinsic& extreme) {
    const unsigned moving = moves(extreme.getArgOperand(0)) ? 0 : 1;
    Value* value = extreme.getArgOperand(moving);
    Value* bound = forms_.widen(extreme.getArgOperand(1 - moving), extreme.isSigned());
    const bool is_minimum = ICmpInst::isLT(extreme.getPredicate());
    if (bound == nullptr || !moves(value) || is_below(value, extreme.getArgOperand(1 - moving)) != is_minimum)
      return nullptr;
    if (is_minimum) return within(value, extreme.isSigned() ? nullptr : forms_.constant(0), bound);
    return within(value, bound, nullptr);
  }

  Value* decide(ICmpInst& compare) {
    const unsigned moving = moves(compare.getOperand(0)) ? 0 : 1;
    const CmpInst::Predicate predicate = moving == 0 ? compare.getPredicate() : compare.getSwappedPredicate();
    Value* value = compare.getOperand(moving);
    if (!moves(value)) return nullptr;
    Value* bound = forms_.widen(compare.getOperand(1 - moving), !compare.isUnsigned());
    if (bound == nullptr) return nullptr;

    const bool below = is_below(value, compare.getOperand(1 - moving));
    const bool result = ICmpInst::compare(APInt(8, below ? 0 : 2), APInt(8, 1), predicate);
    const bool holds_at_bound = CmpInst::isTrueWhenEqual(predicate) == result;
    Value* limit = holds_at_bound ? bound : builder_.CreateAdd(bound, forms_.constant(below ? -1 : 1));
    within(value, below ? (compare.isUnsigned() ? forms_.constant(0) : nullptr) : limit, below ? limit : nullptr);
    return builder_.getInt1(result);
  }

  // (k + 1) % n and (k + n - 1) % n, where n is the row's length.
  Value* unwrap(Instruction& remainder) {
    Value* value = remainder.getOperand(0);
    auto* length = dyn_cast<Argument>(remainder.getOperand(1));
    if (length == nullptr || roles_[length->getArgNo()] != Role::RowLength || !moves(value)) return nullptr;
    Value* period = forms_.widen(length, true);
    const bool second_lap = mentions(value, [&](const Value* part) { return part == length; });
    Value* start = second_lap ? period : forms_.constant(0);
    within(value, start, builder_.CreateAdd(builder_.CreateAdd(start, period), forms_.constant(-1)));
    return second_lap ? Builder(&remainder).CreateSub(value, length) : value;
  }

  Value* unmask(Value* value, Value* mask) {
    // A quotient is no more than its dividend.
    Value* bounded = dividends_.lookup_or(value, value);
    if (!moves(bounded)) return nullptr;
    within(bounded, forms_.constant(0), mask);
    return value;
  }

  // LLVM writes `long(int(k) >> 1)` as `k << 32 >> 33`.
  Value* unshift(Instruction& shift, unsigned count, Assume what) {
    const unsigned zeros =
        moves(shift.getOperand(0))
            ? static_cast<unsigned>(std::countr_zero(static_cast<std::uint64_t>(forms_.of(shift.getOperand(0))->slope)))
            : count;
    if (what != Assume::Everything || zeros >= count || count - zeros > Log2_32(longest_period) ||
        !feeds_an_address(shift))
      return linearise(shift, count);
    Value* linear = linearise(shift, zeros);
    if (linear == nullptr) return nullptr;
    return mark_dividend(*cast<Instruction>(Builder(&shift).CreateLShr(linear, count - zeros)));
  }

  // As in x[k / 2] and gain[k % 3].
  bool has_short_period(Instruction& instruction) {
    const APInt* constant = nullptr;
    const bool shifts = match(&instruction, m_Shr(m_Value(), m_APInt(constant)));
    if (!shifts && !(instruction.isIntDivRem() && match(instruction.getOperand(1), m_APInt(constant)))) return false;
    const std::uint64_t divisor =
        shifts ? std::uint64_t{1} << constant->getLimitedValue(32) : constant->getLimitedValue();
    return divisor > 1 && divisor <= longest_period && moves(instruction.getOperand(0)) &&
           forms_.of(instruction.getOperand(0))->slope % static_cast<std::int64_t>(divisor) != 0 &&
           feeds_an_address(instruction);
  }

  Value* mark_dividend(Instruction& division) {
    Value* dividend = within(division.getOperand(0), forms_.constant(0), nullptr);
    Builder inside(&division);
    CallInst* marked = emit_lane_builtin(inside, LaneBuiltin::NonNegative, dividend->getType(), dividend);
    const unsigned bits = dividend->getType()->getIntegerBitWidth();
    marked->addRangeRetAttr(ConstantRange(APInt::getZero(bits), APInt::getSignedMinValue(bits)));
    Value* quotient = inside.CreateBinOp(cast<BinaryOperator>(division).getOpcode(), marked, division.getOperand(1));
    dividends_[quotient] = dividend;
    return quotient;
  }

  // An extension, or a right shift that divides the slope. While nothing wraps, f(s * k + r) is f(s) * k + f(r).
  Value* linearise(Instruction& instruction, unsigned shift) {
    Value* value = instruction.getOperand(0);
    if (!moves(value) || instruction.getType()->getIntegerBitWidth() > 64) return nullptr;
    const LinearForm form = *forms_.of(value);
    if (form.slope % (std::int64_t{1} << shift) != 0) return nullptr;
    const bool is_signed = isa<SExtInst>(instruction) || instruction.getOpcode() == Instruction::AShr;
    within(value, is_signed ? nullptr : forms_.constant(0), nullptr);
    forms_.confine({0, form.low, form.high, form.bits}, value->getType(), nullptr, nullptr);

    Builder inside(&instruction);
    const auto times_index = [&](std::int64_t slope, Type* type) {
      return inside.CreateMul(
          inside.CreateTrunc(index_, type),
          ConstantInt::get(type, APInt(64, static_cast<std::uint64_t>(slope)).trunc(type->getIntegerBitWidth())));
    };
    Value* rest = inside.CreateSub(value, times_index(form.slope, value->getType()));
    rest = inside.CreateAShr(inside.CreateSExt(rest, instruction.getType()), shift);
    Value* result = inside.CreateAdd(rest, times_index(form.slope >> shift, instruction.getType()));
    forms_.record(result, {form.slope >> shift, builder_.CreateAShr(form.low, shift),
                           builder_.CreateAShr(form.high, shift), form.bits});
    return result;
  }

  // Most processors convert only 32-bit integers as vectors.
  Value* convert(Instruction& conversion) {
    Value* value = conversion.getOperand(0);
    if (!value->getType()->isIntegerTy(64) || !moves(value)) return nullptr;
    within(value, forms_.constant(isa<SIToFPInst>(conversion) ? INT32_MIN : 0), forms_.constant(INT32_MAX));
    Builder inside(&conversion);
    return inside.CreateSIToFP(inside.CreateTrunc(value, inside.getInt32Ty()), conversion.getType());
  }

  Builder& builder_;
  Argument* index_;
  ArrayRef<Role> roles_;
  IndexRange forms_;
  DenseMap<const Value*, Value*> dividends_;
};

}  // namespace

Function* assume_steady_state(Function& body, unsigned axis, ArrayRef<Role> roles, Assume what) {
  Builder builder(body.getContext());
  Type* pair = StructType::get(builder.getInt64Ty(), builder.getInt64Ty());
  Function* range = start_function(builder, *body.getParent(), "steady_range", pair, body.getFunctionType()->params());
  SteadyState interior(builder, body, *range, axis, roles);

  // Operands come first, so that a clamp of a clamp sees the first one gone. What is replaced is left to die.
  bool changed = false;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&body)) {
    for (Instruction& instruction : *block) {
      Value* simpler = instruction.use_empty() ? nullptr : interior.simplify(instruction, what);
      if (simpler != nullptr) instruction.replaceAllUsesWith(simpler);
      changed |= simpler != nullptr;
    }
  }
  Value* ends = builder.CreateInsertValue(PoisonValue::get(pair), builder.CreateFreeze(interior.forms().begin()), 0);
  builder.CreateRet(builder.CreateInsertValue(ends, builder.CreateFreeze(interior.forms().end()), 1));
  return changed ? range : nullptr;
}

}  // namespace vcc::compiler
