#include "compiler/analysis/variance.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Up to this many elements apart, loading the whole span and shuffling beats a gather.
constexpr std::int64_t widest_interleave = 4;

Variance merged(Variance left, const Variance& right) {
  left.varying |= right.varying || left.stride != right.stride;
  if (left.varying) left.stride = 0;
  left.by_part |= right.by_part;
  left.by_row |= right.by_row;
  return left;
}

}  // namespace

bool fits_in_lanes(const Type* type) {
  return type->isPointerTy() || type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy();
}

bool is_per_lane(const Instruction& instruction) {
  if (callee_name(instruction) == fail_if_name) return false;
  if ((!instruction.getType()->isVoidTy() && !fits_in_lanes(instruction.getType())) ||
      any_of(instruction.operands(), [](const Value* operand) { return !fits_in_lanes(operand->getType()); }))
    return true;
  if (isa<LoadInst, StoreInst>(instruction)) {
    // A vector of odd-sized integers is packed differently from an array of them.
    const auto bits = instruction.getDataLayout().getTypeSizeInBits(getLoadStoreType(&instruction));
    return instruction.isAtomic() || instruction.isVolatile() || bits < 8 || bits > 64 || !isPowerOf2_64(bits);
  }
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    const Intrinsic::ID id = call->getIntrinsicID();
    if (id == Intrinsic::not_intrinsic) return !callee_name(*call).starts_with(scale_prefix);
    return !isTriviallyVectorizable(id) || any_of(call->args(), [&](const Use& operand) {
      return isVectorIntrinsicWithScalarOpAtArg(id, operand.getOperandNo(), nullptr) && !isa<Constant>(operand);
    });
  }
  return !isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst, FreezeInst>(instruction);
}

Variances::Variances(Function& function, const Grid& grid)
    : flow_(function), everywhere_{true, 0, grid.interleave > 1, grid.rows > 1} {
  for (const Argument& parameter : function.args()) {
    const Step step = grid.step(parameter.getArgNo());
    variances_[&parameter] = {false, step.lane, step.part != 0 && grid.interleave > 1, step.row != 0 && grid.rows > 1};
  }

  // It starts from the hope that a loop's values keep the variance that they enter with. Variances only get less
  // regular.
  const ReversePostOrderTraversal<Function*> order(&function);
  for (bool changed = true; changed;) {
    changed = false;
    for (const BasicBlock* block : order) {
      for (const Instruction& instruction : *block) {
        if (const auto* branch = dyn_cast<BranchInst>(&instruction)) {
          if (branch->isConditional() && !of(branch->getCondition()).uniform()) changed |= flow_.split_at(block);
          continue;
        }
        const Variance variance = infer(instruction);
        const auto [known, added] = variances_.try_emplace(&instruction, variance);
        const Variance widened = merged(known->second, variance);
        changed |= added || widened != known->second;
        known->second = widened;
      }
    }
  }
}

Variance Variances::of(const Value* value) const { return variances_.lookup(value); }

Variance Variances::infer_phi(const PHINode& phi) const {
  if (flow_.mixes_lanes(phi.getParent())) return everywhere_;
  std::optional<Variance> variance;
  for (const Value* incoming : phi.incoming_values())
    if (!isa<UndefValue>(incoming) && (isa<Constant>(incoming) || variances_.contains(incoming)))
      variance = variance ? merged(*variance, of(incoming)) : of(incoming);
  return variance.value_or(Variance{});
}

Variance Variances::infer(const Instruction& instruction) const {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) return infer_phi(*phi);
  if (isa<AllocaInst>(instruction)) return {false, 0, everywhere_.by_part, everywhere_.by_row};
  if (callee_name(instruction) == lane_name) return {false, 1};
  const bool plain_access = isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic();
  const bool fails = callee_name(instruction) == fail_if_name || callee_name(instruction) == fail_name;
  if (instruction.mayWriteToMemory() && !plain_access && !fails) return everywhere_;

  Variance variance;
  bool same_in_lanes = true;
  for (const Value* operand : instruction.operands()) {
    const Variance part = of(operand);
    same_in_lanes &= part.same_in_lanes();
    variance.varying |= part.varying;
    variance.by_part |= part.by_part;
    variance.by_row |= part.by_row;
  }
  if (!same_in_lanes && !variance.varying) {
    const auto stride = stride_of(instruction);
    variance.varying = !stride;
    variance.stride = stride.value_or(0);
  }
  // Each copy has its own mask, and one that is empty must not act, even if another is not.
  return !variance.uniform() && needs_mask(instruction) && flow_.is_masked(instruction.getParent()) ? everywhere_
                                                                                                    : variance;
}

// Only operations that are linear modulo 2^n count. An extension is not, and steady_state.hpp removes those it can.
std::optional<std::int64_t> Variances::stride_of(const Instruction& instruction) const {
  using namespace PatternMatch;
  Type* type = instruction.getType();
  const DataLayout& layout = instruction.getDataLayout();
  if (const auto* compare = dyn_cast<ICmpInst>(&instruction); compare != nullptr && compare->isEquality())
    return of(compare->getOperand(0)).stride == of(compare->getOperand(1)).stride ? std::optional(0) : std::nullopt;
  if (!type->isIntOrPtrTy() || layout.getTypeSizeInBits(type) > 64 || type->isIntegerTy(1)) return std::nullopt;
  const auto stride = [&](unsigned operand) {
    return static_cast<std::uint64_t>(of(instruction.getOperand(operand)).stride);
  };
  const auto wrapped = [&](std::uint64_t value) { return SignExtend64(value, layout.getTypeSizeInBits(type)); };

  const APInt* constant = nullptr;
  if (match(&instruction, m_AddLike(m_Value(), m_Value()))) return wrapped(stride(0) + stride(1));
  if (match(&instruction, m_Sub(m_Value(), m_Value()))) return wrapped(stride(0) - stride(1));
  if (match(&instruction, m_Xor(m_Value(), m_AllOnes()))) return wrapped(0 - stride(0));
  if (match(&instruction, m_Mul(m_Value(), m_APInt(constant)))) return wrapped(stride(0) * constant->getZExtValue());
  if (match(&instruction, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(64))
    return wrapped(stride(0) << constant->getZExtValue());
  if (isa<TruncInst, PtrToIntInst>(instruction)) return wrapped(stride(0));
  if (isa<SelectInst>(instruction) && of(instruction.getOperand(0)).same_in_lanes() && stride(1) == stride(2))
    return wrapped(stride(1));
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    const unsigned bits = layout.getIndexTypeSizeInBits(type);
    SmallMapVector<Value*, APInt, 4> indices;
    APInt offset(bits, 0);
    if (!address->collectOffset(layout, bits, indices, offset)) return std::nullopt;
    std::uint64_t sum = stride(0);
    for (const auto& [index, scale] : indices) {
      if (of(index).stride != 0 && index->getType()->getIntegerBitWidth() < bits) return std::nullopt;
      sum += static_cast<std::uint64_t>(of(index).stride) * scale.getZExtValue();
    }
    return wrapped(sum);
  }
  return std::nullopt;
}

Access Variances::access(const Instruction& load_or_store) const {
  if (!of(&load_or_store).varying) return Access::Scalar;
  if (is_per_lane(load_or_store)) return Access::PerLane;
  const Variance address = of(getLoadStorePointerOperand(&load_or_store));
  const auto size = static_cast<std::int64_t>(access_size(load_or_store));
  if (address.stride == size) return Access::Consecutive;
  if (address.stride == -size) return Access::Reversed;
  const bool near = address.stride > 0 && address.stride % size == 0 && address.stride <= widest_interleave * size;
  return near && isa<LoadInst>(load_or_store) && !flow_.is_masked(load_or_store.getParent()) ? Access::Interleaved
                                                                                             : Access::Gather;
}

bool is_shared_by_rows(const Instruction& instruction, const Variances& variances) {
  const Variance variance = variances.of(&instruction);
  return isa<LoadInst>(instruction) && variance.varying && !variance.by_row && !is_per_lane(instruction) &&
         variances.flow().loops().getLoopFor(instruction.getParent()) != nullptr;
}

}  // namespace vcc::compiler
