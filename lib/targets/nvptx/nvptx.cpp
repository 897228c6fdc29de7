#include "targets/nvptx/nvptx.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "passes/optimizer.hpp"
#include "targets/backend.hpp"
#include "targets/gpu/addresses.hpp"
#include "targets/gpu/expand.hpp"
#include "targets/gpu/hardware.hpp"
#include "targets/object.hpp"
#include "targets/targets.hpp"
#include "targets/workarounds.hpp"

namespace vcc::targets::nvptx {

using namespace llvm;
using passes::Builder;

namespace {

// Gives a copy of the instruction that runs in its place where `condition` holds.
Instruction& copy_where(Value* condition, Instruction& instruction) {
  Instruction* taken = nullptr;
  Instruction* other = nullptr;
  SplitBlockAndInsertIfThenElse(condition, instruction.getIterator(), &taken, &other);
  Instruction* copy = Builder(taken).Insert(instruction.clone());
  PHINode* result = instruction.use_empty() ? nullptr : Builder(&instruction).CreatePHI(instruction.getType(), 2);
  instruction.moveBefore(other->getIterator());
  if (result != nullptr) {
    instruction.replaceAllUsesWith(result);
    result->addIncoming(copy, taken->getParent());
    result->addIncoming(&instruction, other->getParent());
  }
  return *copy;
}

void mend_atomic(Instruction& atomic) {
  // An atomic on a thread's own memory is a fault.
  Value* address = gpu::accessed_addresses(atomic).front();
  const unsigned space = address->getType()->getPointerAddressSpace();
  if (space == 0)
    gpu::make_plain(copy_where(Builder(&atomic).CreateIntrinsic(Intrinsic::nvvm_isspacep_local, {address}), atomic));

  // In global memory, the instruction flushes subnormal floats to zero. That cannot show unless the addend is tiny.
  auto* update = dyn_cast<AtomicRMWInst>(&atomic);
  if (update == nullptr || update->getOperation() != AtomicRMWInst::FAdd || !update->getType()->isFloatTy() ||
      space == gpu::shared_space)
    return;
  Builder builder(update);
  Value* is_tiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, update->getValOperand()),
                                         ConstantFP::get(update->getType(), 0x1p-100));
  gpu::expand_with_swaps(cast<AtomicRMWInst>(copy_where(is_tiny, *update)));
}

}  // namespace

// PTX 7.0 came with CUDA 11.0.
std::unique_ptr<TargetMachine> machine() { return create_machine("nvptx64-nvidia-cuda", cuda_level, "+ptx70"); }

std::string emit(Module& module, TargetMachine& machine) {
  passes::Optimizer optimizer(&machine);
  for (Function& kernel : module) {
    if (kernel.isDeclaration()) continue;
    optimizer.run(kernel, "loop-unroll<O2;runtime>,combine,simplifycfg");
    for (Instruction* instruction : passes::snapshot(kernel))
      if (instruction->isAtomic() && !isa<FenceInst>(instruction)) mend_atomic(*instruction);
    keep_signs_of_zeros(kernel);
    read_bits_from_numbers(kernel);
  }
  return emit_assembly(module, machine);
}

}  // namespace vcc::targets::nvptx
