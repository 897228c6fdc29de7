#include "compiler/analysis/team_sharing.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

TeamSharing::TeamSharing(Function& body) {
  for (const Region& region : Region::in(body)) examine_inner(region);
  for (Instruction& instruction : instructions(body)) examine_outer(instruction);
  for (const Region& region : Region::in(body))
    is_possible &= !region.is_reduction() || all_of(objects_of(region.total()), [&](Value* object) {
      return isa<AllocaInst>(object) && !locals.contains(cast<AllocaInst>(object));
    });
  // An address that one thread left in a shared local would be that of its own copy.
  is_possible &= locals.empty() || !passes_addresses_;
  for (const AllocaInst* local : locals) shared_bytes += padded_size(*local);
}

void TeamSharing::note(const Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  const Type* stored = store != nullptr ? store->getValueOperand()->getType() : nullptr;
  passes_addresses_ |=
      isa<PtrToIntInst>(instruction) || (stored != nullptr && (stored->isPointerTy() || stored->isAggregateType()));
  if (const auto* local = dyn_cast<AllocaInst>(&instruction);
      local != nullptr && !locals.contains(const_cast<AllocaInst*>(local)))
    private_bytes += *local->getAllocationSize(local->getDataLayout());
}

void TeamSharing::examine_inner(const Region& region) {
  for (Instruction& instruction : instructions(region.body())) {
    note(instruction);
    Value* address = written_address(instruction);
    for (Value* object : address != nullptr ? objects_of(address) : SmallVector<Value*>()) {
      if (!is_capture(object)) {
        is_possible &= isa<AllocaInst, Argument>(object);
        continue;
      }
      writing_bodies.insert(&region.body());
      for (Value* outer : objects_of(region.operand_for(*cast<Argument>(object)))) {
        if (isa<AllocaInst>(outer)) locals.insert(cast<AllocaInst>(outer));
        is_possible &= isa<AllocaInst>(outer) || is_capture(outer);
      }
    }
  }
  if (!region.is_reduction()) return;
  largest_value = std::max(largest_value, region.traits().total_size);
  is_possible &= !can_fail(region.merge());
}

void TeamSharing::examine_outer(Instruction& instruction) {
  note(instruction);
  // Each thread might see another value.
  is_possible &= !instruction.isVolatile() && (!instruction.isAtomic() || isa<AtomicRMWInst>(instruction));
  Value* address = written_address(instruction);
  if (address == nullptr) return;
  const SmallVector<Value*> objects = objects_of(address);
  const auto is_common = [&](Value* object) {
    return is_capture(object) || (isa<AllocaInst>(object) && locals.contains(cast<AllocaInst>(object)));
  };
  if (all_of(objects, is_common)) {
    common_writes.push_back(&instruction);
  } else {
    is_possible &= none_of(objects, is_common) && all_of(objects, IsaPred<AllocaInst, Argument>);
  }
}

std::uint64_t padded_size(const AllocaInst& local) {
  return alignTo(*local.getAllocationSize(local.getDataLayout()), local.getAlign());
}

}  // namespace vcc::compiler
