#include "compiler/analysis/variance.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/lane_builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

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
  if (callee_name(instruction) == fail_if_name || lane_builtin(instruction) != LaneBuiltin::None) return false;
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
    if (id == Intrinsic::not_intrinsic)
      return !callee_name(*call).starts_with(scale_prefix) && callee_name(*call) != inverse_root_name;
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
  if (instruction.hasMetadata(shared_local_mark)) return {};
  if (isa<AllocaInst>(instruction)) return {false, 0, everywhere_.by_part, everywhere_.by_row};
  if (callee_name(instruction) == lane_name) return {false, 1};
  if (is_contained({LaneBuiltin::AnyLane, LaneBuiltin::FirstLane, LaneBuiltin::Greatest}, lane_builtin(instruction)))
    return {};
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

// An extension is not linear, and transform/steady_state.hpp removes those that it can.
std::optional<std::int64_t> Variances::stride_of(const Instruction& instruction) const {
  const auto stride = [&](unsigned operand) { return of(instruction.getOperand(operand)).stride; };
  if (const auto* compare = dyn_cast<ICmpInst>(&instruction); compare != nullptr && compare->isEquality())
    return stride(0) == stride(1) ? std::optional(0) : std::nullopt;
  if (instruction.getType()->isIntegerTy(1)) return std::nullopt;
  if (isa<SelectInst>(instruction) && of(instruction.getOperand(0)).same_in_lanes() && stride(1) == stride(2))
    return stride(1);
  const std::optional<LinearSum> sum = as_linear(instruction);
  if (!sum) return std::nullopt;
  return sum->step([&](Value* value) { return of(value).stride; },
                   instruction.getDataLayout().getTypeSizeInBits(instruction.getType()));
}

Access Variances::access(const Instruction& load_or_store) const {
  if (!of(&load_or_store).varying) return Access::Scalar;
  if (is_per_lane(load_or_store)) return Access::PerLane;
  const Variance address = of(getLoadStorePointerOperand(&load_or_store));
  const auto size = static_cast<std::int64_t>(access_size(load_or_store));
  if (address.stride == size) return Access::Consecutive;
  return address.stride == -size ? Access::Reversed : Access::Scattered;
}

}  // namespace vcc::compiler
