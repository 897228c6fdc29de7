#include "compiler/widen/short_offsets.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <numeric>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/periods.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/transform/small_tensors.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr unsigned deepest_sum = 32;

// The low 32 bits of a number: `value + constant`. The constant is kept apart, so that neighbours share the value.
struct Low {
  Value* value;
  std::uint32_t constant;
};

class Shortener {
 public:
  Shortener(Function& function, const Variances& variances)
      : function_(function), variances_(variances), builder_(function.getContext()) {}

  // Null if it is better left as it is.
  Value* shortened(Instruction& access) {
    Value* address = getLoadStorePointerOperand(&access);
    if (steps_evenly(address) || (!variances_.flow().is_masked(access.getParent()) && period_of(address, variances_)))
      return nullptr;
    LinearSum offset;
    Value* base = take_apart(address, offset);
    if (!variances_.of(base).same_in_lanes() || !can_be_small(base)) return nullptr;
    std::int64_t scale = 8;
    for (const LinearSum::Term& term : offset.terms) scale = std::gcd(scale, term.factor & 15);
    for (LinearSum::Term& term : offset.terms) term.factor /= scale;
    const std::int64_t bytes = std::exchange(offset.constant, 0);

    const Low index = low_of_sum(offset, access, 0);
    const std::int64_t displacement = scale * static_cast<std::int32_t>(index.constant);
    if (std::abs(displacement) > farthest_displacement / 2 || bytes < -farthest_displacement / 2 ||
        bytes > farthest_displacement / 2)
      return nullptr;
    assume_small(base, *function_.getParent());
    Value* indexed = builder_.CreateGEP(builder_.getIntNTy(static_cast<unsigned>(8 * scale)), base,
                                        builder_.CreateSExt(index.value, builder_.getInt64Ty()));
    return builder_.CreatePtrAdd(indexed, ConstantInt::getSigned(builder_.getInt64Ty(), displacement + bytes));
  }

 private:
  // By a stride that is known only at run time, perhaps.
  bool steps_evenly(const Value* value, unsigned depth = 0) const {
    if (!variances_.of(value).varying) return true;
    const auto* instruction = cast<Instruction>(value);
    const bool is_linear = as_linear(*instruction) || instruction->getOpcode() == Instruction::Mul;
    return is_linear && depth < deepest_sum / 4 &&
           all_of(instruction->operands(), [&](const Value* operand) { return steps_evenly(operand, depth + 1); });
  }

  // Gives the pointer that `address` is an offset from.
  static Value* take_apart(Value* address, LinearSum& offset) {
    while (auto* step = dyn_cast<GetElementPtrInst>(address)) {
      const std::optional<LinearSum> sum = as_linear(*step);
      if (!sum) break;
      append_range(offset.terms, drop_begin(sum->terms));
      offset.constant += sum->constant;
      address = step->getPointerOperand();
    }
    return address;
  }

  Low low_of_sum(const LinearSum& sum, Instruction& before, unsigned depth) {
    Low total{nullptr, static_cast<std::uint32_t>(sum.constant)};
    // What the lanes share comes first, and stays scalar.
    SmallVector<LinearSum::Term> terms;
    for (const bool varying : {false, true})
      copy_if(sum.terms, std::back_inserter(terms),
              [&](const LinearSum::Term& term) { return variances_.of(term.value).varying == varying; });
    for (const auto& [value, factor] : terms) {
      const Low term = low_of(value, depth);
      builder_.SetInsertPoint(&before);
      Value* scaled = factor == 1
                          ? term.value
                          : builder_.CreateMul(term.value, builder_.getInt32(static_cast<std::uint32_t>(factor)));
      total = {total.value != nullptr ? builder_.CreateAdd(total.value, scaled) : scaled,
               total.constant + term.constant * static_cast<std::uint32_t>(factor)};
    }
    builder_.SetInsertPoint(&before);
    if (total.value == nullptr) total.value = builder_.getInt32(0);
    return total;
  }

  Low low_of(Value* value, unsigned depth) {
    if (const auto* constant = dyn_cast<ConstantInt>(value))
      return {builder_.getInt32(0), static_cast<std::uint32_t>(constant->getValue().sextOrTrunc(32).getZExtValue())};
    if (const auto known = lows_.find(value); known != lows_.end()) return known->second;
    const Low low = derive(value, depth + 1);
    return lows_[value] = low;
  }

  // It is computed beside the value itself, and so is there wherever that is.
  Low derive(Value* value, unsigned depth) {
    auto* instruction = dyn_cast<Instruction>(value);
    Instruction& place = instruction != nullptr ? **instruction->getInsertionPointAfterDef()
                                                : *function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    if (instruction != nullptr && depth < deepest_sum)
      if (const std::optional<Low> low = look_into(*instruction, place, depth)) return *low;
    builder_.SetInsertPoint(&place);
    return {builder_.CreateTrunc(value, builder_.getInt32Ty()), 0};
  }

  std::optional<Low> look_into(Instruction& instruction, Instruction& place, unsigned depth) {
    Value* left = nullptr;
    Value* right = nullptr;
    if (isa<SExtInst, ZExtInst>(instruction)) {
      Value* narrow = instruction.getOperand(0);
      if (narrow->getType()->getIntegerBitWidth() >= 32) return low_of(narrow, depth);
      builder_.SetInsertPoint(&place);
      return Low{builder_.CreateIntCast(narrow, builder_.getInt32Ty(), isa<SExtInst>(instruction)), 0};
    }
    if (match(&instruction, m_Sub(m_PtrToInt(m_Value(left)), m_PtrToInt(m_Value(right))))) {
      LinearSum offset;
      return take_apart(left, offset) == right ? std::optional(low_of_sum(offset, place, depth)) : std::nullopt;
    }
    if (isa<PtrToIntInst>(instruction)) return std::nullopt;
    if (const std::optional<LinearSum> sum = as_linear(instruction)) return low_of_sum(*sum, place, depth);
    if (!match(&instruction, m_Mul(m_Value(left), m_Value(right)))) return std::nullopt;

    // (y + 1) * pitch is y * pitch + pitch, which shares a multiplication with its neighbour.
    if (variances_.of(left).same_in_lanes()) std::swap(left, right);
    const Low first = low_of(left, depth);
    const Low second = low_of(right, depth);
    builder_.SetInsertPoint(&place);
    Value* factor = builder_.CreateAdd(second.value, builder_.getInt32(second.constant));
    return Low{builder_.CreateAdd(builder_.CreateMul(first.value, factor),
                                  builder_.CreateMul(factor, builder_.getInt32(first.constant))),
               0};
  }

  Function& function_;
  const Variances& variances_;
  Builder builder_;
  DenseMap<Value*, Low> lows_;
};

}  // namespace

bool shorten_offsets(Function& prepared, const Grid& grid) {
  const Variances variances(prepared, grid);
  Shortener shortener(prepared, variances);
  SmallVector<std::pair<Instruction*, Value*>> shortened;
  for (Instruction* access : snapshot(prepared))
    if (isa<LoadInst, StoreInst>(access) && variances.access(*access) == Access::Scattered)
      if (Value* address = shortener.shortened(*access)) shortened.emplace_back(access, address);
  for (const auto& [access, address] : shortened) access->setOperand(isa<LoadInst>(access) ? 0 : 1, address);
  return !shortened.empty();
}

std::optional<ShortAddress> as_short_address(Value* address, const Variances& variances) {
  std::int64_t displacement = 0;
  auto* indexed = dyn_cast<GetElementPtrInst>(address);
  if (indexed == nullptr) return std::nullopt;
  indexed =
      dyn_cast<GetElementPtrInst>(GetPointerBaseWithConstantOffset(address, displacement, indexed->getDataLayout()));
  const std::optional<LinearSum> sum = indexed != nullptr ? as_linear(*indexed) : std::nullopt;
  Value* index = nullptr;
  if (!sum || sum->terms.size() != 2 || !variances.of(sum->terms[0].value).same_in_lanes() ||
      !is_contained<std::int64_t>({1, 2, 4, 8}, sum->terms[1].factor) ||
      !match(sum->terms[1].value, m_SExtLike(m_Value(index))) || !index->getType()->isIntegerTy(32))
    return std::nullopt;
  return ShortAddress{sum->terms[0].value, index, static_cast<unsigned>(sum->terms[1].factor),
                      displacement + sum->constant};
}

}  // namespace vcc::compiler
