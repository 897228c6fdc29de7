#include "compiler/portable/devirtualize.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace vcc::compiler {

using namespace llvm;

namespace {

struct Write {
  Instruction* instruction;
  Constant* table;  // null if it is unknown
};

// Every store or copy that may write the pointer that `load` reads.
SmallVector<Write> writes_of(LoadInst& load, const Value* object, std::int64_t offset) {
  const DataLayout& layout = load.getDataLayout();
  SmallVector<Write> writes;
  for (Instruction& instruction : instructions(*load.getFunction())) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    auto* copy = dyn_cast<MemCpyInst>(&instruction);
    Value* target = store != nullptr ? store->getPointerOperand() : copy != nullptr ? copy->getRawDest() : nullptr;
    std::int64_t at = 0;
    if (target == nullptr || GetPointerBaseWithConstantOffset(target, at, layout) != object) continue;
    if (store != nullptr && at == offset) writes.push_back({store, dyn_cast<Constant>(store->getValueOperand())});
    const auto* length = copy != nullptr ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
    if (length == nullptr || offset < at || offset >= at + length->getSExtValue()) continue;
    auto* source = dyn_cast<Constant>(copy->getRawSource());
    const APInt within(64, static_cast<std::uint64_t>(offset - at));
    writes.push_back(
        {copy, source != nullptr ? ConstantFoldLoadFromConstPtr(source, load.getType(), within, layout) : nullptr});
  }
  return writes;
}

Constant* known_table(LoadInst& load) {
  std::int64_t offset = 0;
  const Value* object = GetPointerBaseWithConstantOffset(load.getPointerOperand(), offset, load.getDataLayout());
  if (!isa<AllocaInst>(object)) return nullptr;
  const DominatorTree dominators(*load.getFunction());
  const SmallVector<Write> writes = writes_of(load, object, offset);
  const Write* last = nullptr;
  for (const Write& write : writes)
    if (dominators.dominates(write.instruction, &load) &&
        (last == nullptr || dominators.dominates(last->instruction, write.instruction)))
      last = &write;
  if (last == nullptr || last->table == nullptr || last->table->getType() != load.getType()) return nullptr;

  const SmallPtrSet<BasicBlock*, 1> through_last{last->instruction->getParent()};
  for (const Write& write : writes)
    if (!dominators.dominates(write.instruction, &load) &&
        isPotentiallyReachable(write.instruction, &load, &through_last))
      return nullptr;
  return last->table;
}

}  // namespace

bool devirtualize(Function& function) {
  bool changed = false;
  for (Instruction& instruction : instructions(function)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    const MDNode* type = load != nullptr ? load->getMetadata(LLVMContext::MD_tbaa) : nullptr;
    Constant* table =
        type != nullptr && type->isTBAAVtableAccess() && !load->use_empty() ? known_table(*load) : nullptr;
    if (table != nullptr) load->replaceAllUsesWith(table);
    changed |= table != nullptr;
  }
  return changed;
}

}  // namespace vcc::compiler
