#include "compiler/gpu/narrow_indices.hpp"

#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

enum class Narrowing { None, Operands, Whole };

bool is_wide(const Value* value) { return value->getType()->isIntegerTy(64); }

class Ranges {
 public:
  explicit Ranges(Function& kernel) : analyses_(kernel), values_(&analyses_.assumptions, &kernel.getDataLayout()) {}

  Narrowing narrowing_of(Instruction& instruction) {
    const bool is_choice = isa<SelectInst>(instruction);
    if (!isa<BinaryOperator, ICmpInst, MinMaxIntrinsic, SelectInst>(instruction) || !is_wide(instruction.getOperand(1)))
      return Narrowing::None;
    // LLVM makes a pointer that steps of an address that follows a loop.
    if (is_wide(&instruction) && isa<SCEVAddRecExpr>(analyses_.evolution.getSCEV(&instruction))) return Narrowing::None;
    const ConstantRange left = at(instruction.getOperandUse(is_choice ? 2 : 0)),
                        right = at(instruction.getOperandUse(1));
    if (!fits(left) || !fits(right)) return Narrowing::None;

    // Extending by the sign keeps both orders, the signed and the unsigned.
    const auto* operation = dyn_cast<BinaryOperator>(&instruction);
    if (operation == nullptr || operation->isBitwiseLogicOp()) return Narrowing::Whole;
    if (operation->isShift() && right.getUnsignedMax().uge(31)) return Narrowing::None;
    const bool takes_any_sign =
        is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl, Instruction::AShr},
                     operation->getOpcode());
    if (!takes_any_sign)
      return left.isAllNonNegative() && right.isAllNonNegative() ? Narrowing::Whole : Narrowing::None;
    if (fits(left.binaryOp(operation->getOpcode(), right))) return Narrowing::Whole;
    return operation->getOpcode() == Instruction::Mul ? Narrowing::Operands : Narrowing::None;
  }

 private:
  static bool fits(const ConstantRange& range) { return !range.isEmptySet() && range.getMinSignedBits() <= 32; }

  ConstantRange at(const Use& use) {
    return values_.getConstantRangeAtUse(use, false)
        .intersectWith(analyses_.evolution.getSignedRange(analyses_.evolution.getSCEV(use)), ConstantRange::Signed);
  }

  Analyses analyses_;
  LazyValueInfo values_;
};

Value* narrowed(Builder& builder, Value* value) {
  if (!is_wide(value)) return value;
  const auto* extension = dyn_cast<CastInst>(value);
  if (isa<SExtInst, ZExtInst>(value))
    return builder.CreateIntCast(extension->getOperand(0), builder.getInt32Ty(), isa<SExtInst>(value));
  return builder.CreateTrunc(value, builder.getInt32Ty());
}

void narrow(Instruction& instruction, Narrowing narrowing) {
  Builder builder(&instruction);
  Values operands;
  for (Value* operand : instruction.operand_values()) operands.push_back(narrowed(builder, operand));
  const auto widened = [&](Value* value) { return builder.CreateSExt(value, instruction.getType()); };
  Value* result = nullptr;
  if (narrowing == Narrowing::Operands) {
    Value* left = widened(operands[0]);
    result = builder.CreateNSWMul(left, widened(operands[1]));
  } else if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
    result = builder.CreateICmp(comparison->getPredicate(), operands[0], operands[1]);
  } else if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    result = builder.CreateBinaryIntrinsic(extreme->getIntrinsicID(), operands[0], operands[1]);
  } else if (isa<SelectInst>(instruction)) {
    result = builder.CreateSelect(operands[0], operands[1], operands[2]);
  } else {
    result = builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), operands[0], operands[1]);
    if (isa<OverflowingBinaryOperator>(result) && isa<Instruction>(result))
      cast<Instruction>(result)->setHasNoSignedWrap();
  }
  instruction.replaceAllUsesWith(widened(result));
  instruction.eraseFromParent();
}

}  // namespace

std::set<std::size_t> assume_short_shapes(Function& entry, const edf::Signature& signature) {
  if (Region::in(entry).empty()) return {};
  std::set<std::size_t> slots;
  for_each_slot_load(entry, [&](LoadInst& load, std::size_t slot) {
    for (const edf::TensorUse& tensor : signature.parameters.tensors) {
      if (tensor.axes.size() < 2 || slot < tensor.extent_slot(0) || slot >= tensor.origin_slot(0)) continue;
      load.setMetadata(LLVMContext::MD_range,
                       MDBuilder(entry.getContext()).createRange(APInt(64, 0), APInt(64, edf::longest_short + 1)));
      slots.insert(slot);
    }
  });
  return slots;
}

void narrow_indices(Function& kernel) {
  SmallVector<std::pair<Instruction*, Narrowing>> chosen;
  {
    Ranges ranges(kernel);
    for (BasicBlock* block : ReversePostOrderTraversal(&kernel))
      for (Instruction& instruction : *block)
        if (const Narrowing narrowing = ranges.narrowing_of(instruction); narrowing != Narrowing::None)
          chosen.emplace_back(&instruction, narrowing);
  }
  for (const auto& [instruction, narrowing] : chosen) narrow(*instruction, narrowing);
}

}  // namespace vcc::compiler::gpu
