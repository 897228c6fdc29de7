#include "compiler/ir/hoist.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

Value* Hoister::hoist(Value* value) {
  if (const auto* parameter = dyn_cast<Argument>(value)) return arguments_[parameter->getArgNo()];
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return value;
  if (const auto known = hoisted_.find(value); known != hoisted_.end()) return known->second;
  if (!is_pure(*instruction) || callee_name(*instruction) == lane_name) return nullptr;

  SmallVector<Value*> operands;
  for (Value* operand : instruction->operands())
    if (operands.emplace_back(hoist(operand)) == nullptr) return hoisted_[value] = nullptr;
  Instruction* copy = instruction->clone();
  for (const auto& [use, operand] : zip(copy->operands(), operands)) use.set(operand);
  // The body may have computed it only under a condition that made these promises true.
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  return hoisted_[value] = builder_.Insert(copy);
}

}  // namespace vcc::compiler
