#include "compiler/codegen/spirv/legalise.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/codegen/scoped_options.hpp"
#include "compiler/ir/builder.hpp"

namespace vcc::compiler::spirv {

using namespace llvm;

namespace {

// PoCL gives each block its own copy only of a variable that is named as Clang would name it.
void name_shared_memory(Function& kernel) {
  for (const Instruction& instruction : instructions(kernel))
    for (Value* operand : instruction.operands())
      if (isa<GlobalVariable>(operand)) operand->setName(kernel.getName() + ".shared");
}

// SPIR-V wants each block after those that dominate it.
void sort_blocks(Function& kernel) {
  for (BasicBlock* block : ReversePostOrderTraversal(&kernel))
    if (block != &kernel.back()) block->moveAfter(&kernel.back());
}

}  // namespace

void legalise_control(Module& module, Optimizer& optimizer) {
  const ScopedOptions options = without_wide_helpers();
  optimizer.run(module, "require<libcall-lowering-info>,function(expand-ir-insts<O1>,lower-switch,fix-irreducible)");
}

void expose_shared_memory(Module& module, Optimizer& optimizer) {
  for (GlobalVariable& shared : module.globals()) shared.setInitializer(UndefValue::get(shared.getValueType()));
  for (Function& kernel : module) {
    if (kernel.isDeclaration()) continue;
    optimizer.run(kernel, "instsimplify,adce");
    removeUnreachableBlocks(kernel);
    convertUsersOfConstantsToInstructions(SmallVector<Constant*>(make_pointer_range(module.globals())), &kernel);
  }
}

void drop_poison(Function& kernel) {
  for (Instruction* instruction : snapshot(kernel)) {
    instruction->dropPoisonGeneratingAnnotations();
    instruction->dropUnknownNonDebugMetadata();
    if (isa<FPMathOperator>(instruction)) instruction->copyFastMathFlags(FastMathFlags());
    for (Use& operand : instruction->operands())
      if (isa<UndefValue>(operand)) operand.set(Constant::getNullValue(operand->getType()));
    if (!isa<FreezeInst>(instruction)) continue;
    instruction->replaceAllUsesWith(instruction->getOperand(0));
    instruction->eraseFromParent();
  }
}

void declare_as_opencl(Function& kernel) {
  sort_blocks(kernel);
  name_shared_memory(kernel);
  kernel.setAttributes({});
  kernel.setCallingConv(CallingConv::SPIR_KERNEL);
}

}  // namespace vcc::compiler::spirv
