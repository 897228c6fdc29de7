#include "compiler/gpu/check_points.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/callbacks.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

void emit_check(Builder& builder, bool is_urgent) {
  Value* host = builder.GetInsertBlock()->getParent()->getArg(0);
  Value* status =
      call_back(builder, edf::Callback::Check, builder.getInt32Ty(), {host, builder.getInt64(is_urgent ? 1 : 0)});
  abandon_if(builder, builder.CreateIsNotNull(status));
}

// The driver checks the accesses to tensors.
bool may_stray_on_host(Instruction& access) {
  const auto* copy = dyn_cast<MemIntrinsic>(&access);
  return any_of(accessed_addresses(access), [&](Value* address) {
    const bool is_fixed = isa<AllocaInst, Argument>(address->stripInBoundsConstantOffsets()) &&
                          (copy == nullptr || isa<Constant>(copy->getLength()));
    return !is_fixed && any_of(objects_of(address), IsaPred<AllocaInst, Argument>);
  });
}

void guard_division(Instruction& division) {
  emit_before(division, [&](Builder& builder) {
    Value* divisor = division.getOperand(1);
    Value* one = ConstantInt::get(divisor->getType(), 1);
    Value* may_trap = builder.CreateICmpULE(builder.CreateAdd(divisor, one), one);
    emit_if(builder, may_trap->getType()->isVectorTy() ? builder.CreateOrReduce(may_trap) : may_trap,
            [&] { emit_check(builder, true); });
  });
}

}  // namespace

void add_check_points(Function& entry) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(entry, back_edges);
  SmallPtrSet<const Instruction*, 8> loop_ends;
  for (const auto& [from, to] : back_edges) loop_ends.insert(from->getTerminator());

  for (Instruction* instruction : snapshot(entry)) {
    if (instruction->isIntDivRem() && !isSafeToSpeculativelyExecute(instruction)) {
      guard_division(*instruction);
    } else if (const bool is_urgent = may_stray_on_host(*instruction); is_urgent || loop_ends.contains(instruction)) {
      emit_before(*instruction, [&](Builder& builder) { emit_check(builder, is_urgent); });
    }
  }
}

}  // namespace vcc::compiler::gpu
