#include "compiler/transform/unwrap_indices.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/formulas.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/transform/specialise.hpp"
#include "edf/entry.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr unsigned deepest_formula = 12;

// No sum of a few 64-bit products overflows in so many.
constexpr unsigned exact_bits = 192;

ConstantRange between(const APInt& low, const APInt& high) { return ConstantRange::getNonEmpty(low, high + 1); }

std::optional<Region> owner_of(const Argument& parameter) {
  return region_of(*const_cast<Function*>(parameter.getParent()));
}

// Replaces the function with one that truncates this parameter.
void make_64_bit(Function& function, unsigned place) {
  SmallVector<Type*> types(function.getFunctionType()->params());
  types[place] = Type::getInt64Ty(function.getContext());
  Function* changed = Function::Create(FunctionType::get(function.getReturnType(), types, false), function.getLinkage(),
                                       "", function.getParent());
  changed->setAttributes(function.getAttributes().removeParamAttributes(function.getContext(), place));
  changed->copyMetadata(&function, 0);
  changed->takeName(&function);
  changed->splice(changed->end(), &function);
  Builder builder(&*changed->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (const auto& [old, parameter] : zip(function.args(), changed->args()))
    old.replaceAllUsesWith(builder.CreateTrunc(&parameter, old.getType()));
  function.replaceAllUsesWith(changed);
  function.eraseFromParent();
}

class Unwrapper {
 public:
  Unwrapper(Function& body, bool may_assume, std::set<std::size_t>& short_slots)
      : body_(body), may_assume_(may_assume), short_slots_(short_slots) {}

  bool run() {
    const unsigned size = body_.getInstructionCount();
    // The old instructions stay until the end, since `addresses_` knows them.
    SmallVector<std::pair<Instruction*, Value*>> replacements;
    for (Instruction& instruction : instructions(body_)) {
      builder_.SetInsertPoint(&instruction);
      if (Value* exact = instruction.getType()->isIntegerTy(64) ? unwrapped(instruction) : nullptr)
        replacements.emplace_back(&instruction, exact);
    }
    for (const auto& [instruction, exact] : replacements) instruction->replaceAllUsesWith(exact);
    const bool has_changed = body_.getInstructionCount() != size;
    for (const Region& inner : Region::in(body_)) pass_down_indices(inner);
    return has_changed;
  }

 private:
  // An inner region captures an index as it is, and truncates it itself.
  void pass_down_indices(const Region& inner) {
    for (const auto& [number, capture] : enumerate(inner.captures())) {
      Value* index = nullptr;
      if (!capture->getType()->isIntegerTy(32) || !match(capture, m_Trunc(m_Value(index))) || !is_index(index))
        continue;
      const auto place = static_cast<unsigned>(number);
      inner.call().setArgOperand(Region::first_capture + place, index);
      if (inner.is_reduction()) make_64_bit(inner.merge(), Region::first_merge_capture + place);
      make_64_bit(inner.body(), Region::first_body_capture + place);
    }
  }

  // Of this region, or of one around it.
  static bool is_index(const Value* value) {
    const auto* parameter = dyn_cast<Argument>(value);
    const std::optional<Region> region = parameter != nullptr ? owner_of(*parameter) : std::nullopt;
    return region &&
           (is_capture(parameter) ? is_index(region->operand_for(*parameter)) : parameter->getArgNo() < region_axes);
  }

  Value* unwrapped(Instruction& instruction) {
    Value* source = nullptr;
    const APInt* constant = nullptr;
    if (match(&instruction, m_SExtLike(m_Value(source))) && source->getType()->isIntegerTy(32))
      return follows_index(source) ? extended(source, 0) : nullptr;
    if (match(&instruction, m_ZExt(m_Value(source))) && source->getType()->isIntegerTy(32))
      return rebuilt(source, between(APInt(exact_bits, 0), APInt(exact_bits, UINT32_MAX)), 0, 0);
    // These two are how LLVM writes a truncation and an extension together.
    if (match(&instruction, m_AShr(m_Value(source), m_APInt(constant))) && constant->ule(32)) {
      const auto shift = static_cast<unsigned>(constant->getZExtValue());
      return shift == 0 ? nullptr : rebuilt(source, ConstantRange::getFull(64).signExtend(exact_bits), shift, shift);
    }
    if (match(&instruction, m_And(m_Value(source), m_APInt(constant))) && constant->isShiftedMask() &&
        constant->popcount() == 32)
      return rebuilt(source, between(APInt(exact_bits, 0), constant->zext(exact_bits)), constant->countr_zero(), 0);
    return nullptr;
  }

  static bool follows_index(const Value* value) {
    return Formulas::needs_only(value, Axes().set()) && any_of(inputs_of(value), is_index);
  }

  // Signed arithmetic does not overflow, so it can be done in 64 bits.
  Value* extended(Value* value, unsigned depth) {
    if (!follows_index(value)) return builder_.CreateSExt(value, builder_.getInt64Ty());
    if (Value* exact = rebuilt(value, ConstantRange::getFull(32).signExtend(exact_bits), 0, 0)) return exact;
    auto* operation = dyn_cast<OverflowingBinaryOperator>(value);
    if (operation == nullptr || !isa<BinaryOperator>(value) || !operation->hasNoSignedWrap() ||
        depth == deepest_formula)
      return nullptr;
    Value* left = extended(operation->getOperand(0), depth + 1);
    Value* right = left != nullptr ? extended(operation->getOperand(1), depth + 1) : nullptr;
    return right != nullptr ? builder_.CreateBinOp(cast<BinaryOperator>(value)->getOpcode(), left, right) : nullptr;
  }

  // The value in 64 bits, shifted right, if it is linear in the indices, stays in `allowed`, and ends in so many zeros.
  Value* rebuilt(const Value* value, const ConstantRange& allowed, unsigned zeros, unsigned shift) {
    const unsigned bits = value->getType()->getIntegerBitWidth();
    const Polynomial sum = addresses_.of(value);
    SmallVector<std::int64_t> factors(body_.arg_size() + 1);  // the constant comes last
    ConstantRange range(APInt(exact_bits, 0));
    assumed_.clear();
    for (const auto& [variables, wrapped] : sum.terms()) {
      const auto* index = variables.size() == 1 ? dyn_cast<Argument>(variables.front()) : nullptr;
      if (!variables.empty() && (index == nullptr || !is_index(index))) return nullptr;
      const std::int64_t factor = SignExtend64(wrapped, bits);
      if (static_cast<unsigned>(countr_zero(wrapped)) < zeros) return nullptr;
      factors[index != nullptr ? index->getArgNo() : body_.arg_size()] = factor >> shift;
      const ConstantRange term(APInt(exact_bits, static_cast<std::uint64_t>(factor), true));
      range = range.add(index != nullptr ? term.multiply(range_of(index, 0).signExtend(exact_bits)) : term);
    }
    if (sum.constant() || !allowed.contains(range)) return nullptr;
    short_slots_.insert(assumed_.begin(), assumed_.end());
    const auto number = [&](std::int64_t value) { return ConstantInt::getSigned(builder_.getInt64Ty(), value); };
    Value* result = number(factors.back());
    for (const auto& [index, factor] : zip(body_.args(), factors))
      if (factor != 0) result = builder_.CreateAdd(builder_.CreateMul(&index, number(factor)), result);
    return result;
  }

  ConstantRange range_of(const Value* value, unsigned depth) {
    const unsigned bits = value->getType()->getIntegerBitWidth();
    if (const auto* constant = dyn_cast<ConstantInt>(value)) return {constant->getValue()};
    if (depth == deepest_formula) return ConstantRange::getFull(bits);
    if (const auto* parameter = dyn_cast<Argument>(value)) return range_of(*parameter, depth);
    if (const std::optional<std::size_t> slot = argument_slot(*value); slot && may_assume_ && bits == 64) {
      assumed_.insert(*slot);
      return between(-APInt(bits, edf::longest_short), APInt(bits, edf::longest_short));
    }
    const auto operand = [&](unsigned number) { return range_of(cast<User>(value)->getOperand(number), depth + 1); };
    if (const APInt* shift = nullptr; match(value, m_Shl(m_Value(), m_APInt(shift))) && shift->ult(bits - 1))
      return operand(0).smul_fast(APInt(bits, 1) << *shift);
    if (const auto* operation = dyn_cast<BinaryOperator>(value)) {
      const auto* flags = dyn_cast<OverflowingBinaryOperator>(value);
      return flags != nullptr
                 ? operand(0).overflowingBinaryOp(operation->getOpcode(), operand(1), flags->getNoWrapKind())
                 : operand(0).binaryOp(operation->getOpcode(), operand(1));
    }
    if (isa<SExtInst, ZExtInst, TruncInst>(value)) return operand(0).castOp(cast<CastInst>(value)->getOpcode(), bits);
    if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(value))
      return ConstantRange::intrinsic(extreme->getIntrinsicID(), {operand(0), operand(1)});
    return ConstantRange::getFull(bits);
  }

  ConstantRange range_of(const Argument& parameter, unsigned depth) {
    const std::optional<Region> region = owner_of(parameter);
    if (!region) return ConstantRange::getFull(parameter.getType()->getIntegerBitWidth());
    ConstantRange operand = range_of(region->operand_for(parameter), depth + 1);
    if (is_capture(&parameter)) return operand;
    return between(APInt(64, 0), APIntOps::smax(operand.getSignedMax(), APInt(64, 1)) - 1);
  }

  Function& body_;
  bool may_assume_;
  std::set<std::size_t>& short_slots_;
  std::set<std::size_t> assumed_;  // by the formula at hand
  Builder builder_{body_.getContext()};
  LoopInfo loops_{DominatorTree(body_)};
  Addresses addresses_{loops_};
};

}  // namespace

std::set<std::size_t> unwrap_indices(Function& entry, bool may_assume, Optimizer& optimizer) {
  std::set<std::size_t> short_slots;
  bool has_changed = false;
  for (const Region& region : all_regions(entry))
    has_changed |= Unwrapper(region.body(), may_assume, short_slots).run();
  if (!has_changed) return short_slots;
  // The kernel's simplification knows an index only where it stands by itself.
  optimizer.run(*entry.getParent(), "function(instsimplify)");
  simplify_kernel(entry, optimizer);
  return short_slots;
}

}  // namespace vcc::compiler
