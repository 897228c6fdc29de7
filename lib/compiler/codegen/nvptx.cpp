#include "compiler/codegen/nvptx.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/codegen/object.hpp"
#include "compiler/codegen/scoped_options.hpp"
#include "compiler/gpu/expand.hpp"
#include "compiler/gpu/intrinsics.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler::nvptx {

using namespace llvm;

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
  Value* address = accessed_addresses(atomic).front();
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

class NvptxTarget final : public Target {
 public:
  explicit NvptxTarget(const Machine& machine) : Target(machine, nvptx::generator()) {}

  std::string generate(Module& module) override {
    const ScopedOptions options = without_wide_helpers();
    return emit_assembly(module, generator());
  }

  std::string disassemble(const std::string& code) const override { return code; }
};

}  // namespace

// PTX 7.0 came with CUDA 11.0.
std::unique_ptr<TargetMachine> generator() {
  return create_generator("nvptx64-nvidia-cuda", edf::levels_of(Architecture::Nvptx).front(), "+ptx70");
}

void mend_atomics(Function& kernel) {
  for (Instruction* instruction : snapshot(kernel))
    if (instruction->isAtomic() && !isa<FenceInst>(instruction)) mend_atomic(*instruction);
}

std::unique_ptr<Target> target(const Machine& machine) { return std::make_unique<NvptxTarget>(machine); }

}  // namespace vcc::compiler::nvptx
