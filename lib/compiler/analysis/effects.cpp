#include "compiler/analysis/effects.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// What its first `own_parameters` lead to does not count.
void add_writes(Function& function, unsigned own_parameters, SmallVector<Instruction*>& writes) {
  const auto is_own = [&](const Value* object) {
    return isa<AllocaInst>(object) || (isa<Argument>(object) && cast<Argument>(object)->getArgNo() < own_parameters);
  };
  for (Instruction& instruction : instructions(function)) {
    if (callee_name(instruction) == region_name) {
      const Region region(cast<CallInst>(&instruction));
      add_writes(region.body(), Region::first_body_capture, writes);
      if (region.is_reduction()) add_writes(region.merge(), Region::first_merge_capture, writes);
    } else if (instruction.mayWriteToMemory() && !isa<LifetimeIntrinsic>(instruction) &&
               callee_name(instruction) != fail_name) {
      Value* address = written_address(instruction);
      if (address == nullptr || !all_of(objects_of(address), is_own)) writes.push_back(&instruction);
    }
  }
}

}  // namespace

SmallVector<Instruction*> writes_of(Function& body) {
  SmallVector<Instruction*> writes;
  add_writes(body, Region::first_body_capture, writes);
  return writes;
}

SmallVector<Instruction*> loads_of(Function& body) {
  SmallVector<Instruction*> loads;
  for (Instruction& instruction : instructions(body))
    if (isa<LoadInst>(instruction) && accessed_local(instruction) == nullptr) loads.push_back(&instruction);
  for (const Region& inner : Region::in(body)) loads.append(loads_of(inner.body()));
  return loads;
}

bool may_change(Function& body, const Instruction& load) {
  return any_of(writes_of(body), [&](const Instruction* write) { return !are_apart(*write, load); });
}

const Value* kernel_object(const Value* pointer) {
  const Value* object = getUnderlyingObject(pointer, 0);
  const auto* parameter = dyn_cast<Argument>(object);
  const auto region = parameter != nullptr ? region_of(*const_cast<Function*>(parameter->getParent())) : std::nullopt;
  return region ? kernel_object(region->operand_for(*parameter)) : object;
}

}  // namespace vcc::compiler
