#include "compiler/analysis/fingerprint.hpp"

#include <llvm/ADT/StableHashing.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace vcc::compiler {

using namespace llvm;

namespace {

using Parts = SmallVector<stable_hash, 16>;

void add_bits(Parts& parts, const APInt& bits) {
  parts.append(bits.getRawData(), bits.getRawData() + bits.getNumWords());
}

}  // namespace

std::uint64_t Fingerprinter::of(const Type* type) {
  Parts parts{type->getTypeID(), type->getScalarSizeInBits()};
  if (type->isArrayTy()) parts.push_back(type->getArrayNumElements());
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) parts.push_back(vector->getNumElements());
  for (const Type* inner : type->subtypes()) parts.push_back(of(inner));
  return stable_hash_combine(parts);
}

std::uint64_t Fingerprinter::of(const Constant& constant) {
  if (const auto* global = dyn_cast<GlobalValue>(&constant))
    return global->hasLocalLinkage() ? definition(*global) : xxh3_64bits(global->getName());
  Parts parts{constant.getValueID(), of(constant.getType())};
  if (const auto* integer = dyn_cast<ConstantInt>(&constant)) add_bits(parts, integer->getValue());
  if (const auto* real = dyn_cast<ConstantFP>(&constant)) add_bits(parts, real->getValueAPF().bitcastToAPInt());
  if (const auto* data = dyn_cast<ConstantDataSequential>(&constant))
    parts.push_back(xxh3_64bits(data->getRawDataValues()));
  if (const auto* expression = dyn_cast<ConstantExpr>(&constant)) parts.push_back(expression->getOpcode());
  if (const auto* offset = dyn_cast<GEPOperator>(&constant)) parts.push_back(of(offset->getSourceElementType()));
  for (const Value* operand : constant.operands())
    if (const auto* inner = dyn_cast<Constant>(operand)) parts.push_back(of(*inner));
  return stable_hash_combine(parts);
}

std::uint64_t Fingerprinter::body(const Function& function) {
  DenseMap<const Value*, stable_hash> numbers;
  const auto number = [&](const Value* value) { return numbers.try_emplace(value, numbers.size()).first->second; };
  Parts parts{of(function.getFunctionType())};
  for (const Argument& argument : function.args()) number(&argument);
  for (const Instruction& instruction : instructions(function)) {
    parts.append(
        {number(instruction.getParent()), number(&instruction), instruction.getOpcode(), of(instruction.getType())});
    if (const auto* compare = dyn_cast<CmpInst>(&instruction)) parts.push_back(compare->getPredicate());
    if (const auto* offset = dyn_cast<GEPOperator>(&instruction)) parts.push_back(of(offset->getSourceElementType()));
    if (const auto* local = dyn_cast<AllocaInst>(&instruction)) parts.push_back(of(local->getAllocatedType()));
    if (const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction)) parts.push_back(atomic->getOperation());
    if (const auto* part = dyn_cast<ExtractValueInst>(&instruction)) append_range(parts, part->indices());
    if (const auto* part = dyn_cast<InsertValueInst>(&instruction)) append_range(parts, part->indices());
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) append_range(parts, shuffle->getShuffleMask());
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) append_range(parts, map_range(phi->blocks(), number));
    if (const auto* choice = dyn_cast<SwitchInst>(&instruction))
      for (const auto& branch : choice->cases()) parts.push_back(of(*branch.getCaseValue()));
    for (const Value* operand : instruction.operands())
      parts.push_back(isa<Constant>(operand) ? of(*cast<Constant>(operand)) : number(operand));
  }
  return stable_hash_combine(parts);
}

std::uint64_t Fingerprinter::definition(const GlobalValue& global) {
  // The 0 is what a definition that refers to itself sees.
  if (const auto [entry, added] = known_.try_emplace(&global, 0); !added) return entry->second;
  std::uint64_t result = 0;
  if (const auto* function = dyn_cast<Function>(&global)) {
    result = body(*function);
  } else if (global.getNumOperands() != 0) {
    result = of(*cast<Constant>(global.getOperand(0)));
  }
  return known_[&global] = result;
}

}  // namespace vcc::compiler
