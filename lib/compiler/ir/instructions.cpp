#include "compiler/ir/instructions.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace vcc::compiler {

using namespace llvm;

std::uint64_t access_size(const Instruction& load_or_store) {
  return load_or_store.getDataLayout().getTypeStoreSize(getLoadStoreType(&load_or_store));
}

unsigned element_bytes(const Instruction& instruction) {
  unsigned bits = instruction.getType()->getScalarSizeInBits();
  if (isa<StoreInst, CmpInst>(instruction)) bits = instruction.getOperand(0)->getType()->getScalarSizeInBits();
  return std::min(bits / 8, 8U);
}

std::uint64_t local_bytes(const Function& function) {
  std::uint64_t total = 0;
  for (const Instruction& instruction : function.getEntryBlock())
    if (const auto* local = dyn_cast<AllocaInst>(&instruction))
      total += *local->getAllocationSize(function.getDataLayout());
  return total;
}

Value* written_address(Instruction& instruction) {
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return store->getPointerOperand();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction)) return instruction.getOperand(0);
  return nullptr;
}

SmallVector<Value*, 2> accessed_addresses(Instruction& instruction) {
  if (isa<MemTransferInst>(instruction)) return {instruction.getOperand(0), instruction.getOperand(1)};
  if (isa<LoadInst>(instruction)) return {instruction.getOperand(0)};
  if (Value* address = written_address(instruction)) return {address};
  return {};
}

SmallVector<Value*> objects_of(Value* pointer) {
  SmallVector<const Value*> found;
  getUnderlyingObjects(pointer, found, nullptr, 0);
  SmallVector<Value*> objects;
  for (const Value* object : found)
    if (!isa<UndefValue, ConstantPointerNull>(object)) objects.push_back(const_cast<Value*>(object));
  return objects;
}

SmallSetVector<const Value*, 32> inputs_of(const Value* value) {
  SmallSetVector<const Value*, 32> inputs;
  inputs.insert(value);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (const auto* instruction = dyn_cast<Instruction>(inputs[i])) inputs.insert_range(instruction->operand_values());
  return inputs;
}

bool is_pure(const Instruction& instruction) {
  return !isa<PHINode, AllocaInst>(instruction) && !instruction.isTerminator() && !needs_mask(instruction);
}

Instruction* with_alias_scopes(Instruction* wide, const Instruction& original) {
  wide->copyMetadata(original, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  return wide;
}

AllocaInst* accessed_local(const Instruction& access) {
  const Value* address = getLoadStorePointerOperand(&access);
  return address != nullptr ? dyn_cast<AllocaInst>(const_cast<Value*>(getUnderlyingObject(address, 0))) : nullptr;
}

bool needs_mask(const Instruction& instruction) {
  if (isa<PHINode, AllocaInst>(instruction) || instruction.isTerminator()) return false;
  return instruction.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&instruction);
}

}  // namespace vcc::compiler
