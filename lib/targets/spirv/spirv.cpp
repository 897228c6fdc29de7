#include "targets/spirv/spirv.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/Endian.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Local.h>
#include <spirv-tools/libspirv.hpp>

#include "passes/emit.hpp"
#include "passes/freeze_layout.hpp"
#include "passes/optimizer.hpp"
#include "support/contain.hpp"
#include "support/text.hpp"
#include "targets/backend.hpp"
#include "targets/object.hpp"
#include "targets/spirv/reduce.hpp"
#include "targets/workarounds.hpp"

namespace vcc::targets::spirv {

using namespace llvm;
using namespace passes;

namespace {

// Where an aggregate is chosen, each member is. InstCombine then finds that nothing needs the whole.
void take_aggregates_apart(Function& kernel, Optimizer& optimizer) {
  for (Instruction* instruction : snapshot(kernel)) {
    if (!instruction->getType()->isAggregateType() || !isa<PHINode, SelectInst>(instruction)) continue;
    if (auto* phi = dyn_cast<PHINode>(instruction)) {
      DemotePHIToStack(phi);
      continue;
    }
    Builder builder(instruction);
    std::array<Value*, 2> locals{};
    for (const auto& [position, local] : enumerate(locals))
      builder.CreateStore(instruction->getOperand(position + 1), local = emit_local(builder, instruction->getType()));
    Value* chosen = builder.CreateSelect(instruction->getOperand(0), locals[0], locals[1]);
    instruction->replaceAllUsesWith(builder.CreateLoad(instruction->getType(), chosen));
    instruction->eraseFromParent();
  }
  optimizer.run(kernel, "sroa,instsimplify,adce");
}

// Nothing is poison or undefined in what the device's compiler gets, and no hint reaches it.
void settle(Function& kernel) {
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

// LLVM 22 merges two conversions in a row after it has given each value its SPIR-V type, and leaves an operand of the
// wrong width. So it meets none.
void merge_conversions(Function& kernel) {
  for (BasicBlock* block : ReversePostOrderTraversal(&kernel)) {
    for (Instruction& outer : make_early_inc_range(*block)) {
      if (!isa<TruncInst, ZExtInst, SExtInst>(outer)) continue;
      auto* inner = dyn_cast<TruncInst>(outer.getOperand(0));
      if (inner == nullptr || inner->getType()->isIntegerTy(1) || outer.getType()->isIntegerTy(1)) continue;
      Builder builder(&outer);
      Value* result = builder.CreateZExtOrTrunc(inner->getOperand(0), outer.getType());
      const unsigned kept = inner->getType()->getIntegerBitWidth();
      const unsigned bits = outer.getType()->getIntegerBitWidth();
      if (isa<ZExtInst>(outer)) result = builder.CreateAnd(result, APInt::getLowBitsSet(bits, kept));
      if (isa<SExtInst>(outer)) result = builder.CreateAShr(builder.CreateShl(result, bits - kept), bits - kept);
      outer.replaceAllUsesWith(result);
    }
  }
}

// The device's compiler may be LLVM too, and lose the sign of a zero in `x < 0 ? 0.0 : double(x)` (llvm-project
// 157254). It does not in `double(x < 0 ? 0.0F : x)`.
Value* choose_before_converting(Builder& builder, Instruction& choice) {
  if (!isa<SelectInst>(choice)) return nullptr;
  for (const unsigned side : {1U, 2U}) {
    auto* conversion = dyn_cast<CastInst>(choice.getOperand(side));
    const auto* zero = dyn_cast<ConstantFP>(choice.getOperand(3 - side));
    if (!isa_and_present<FPExtInst, FPTruncInst>(conversion) || zero == nullptr || !zero->isZero()) continue;
    std::array<Value*, 2> sides{conversion->getOperand(0),
                                ConstantFP::getZero(conversion->getSrcTy(), zero->isNegative())};
    return builder.CreateFPCast(builder.CreateSelect(choice.getOperand(0), sides[side - 1], sides[2 - side]),
                                choice.getType());
  }
  return nullptr;
}

// LLVM's verifier knows nothing of SPIR-V's rules, and a device may do anything with a module that breaks them.
void validate(const std::string& binary) {
  std::vector<std::uint32_t> words(binary.size() / sizeof(std::uint32_t));
  std::memcpy(words.data(), binary.data(), binary.size());
  spvtools::SpirvTools validator(SPV_ENV_UNIVERSAL_1_2);
  std::string report;
  validator.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { report += message; });
  if (!validator.Validate(words)) throw std::logic_error("LLVM wrote invalid SPIR-V: " + report);
}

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

std::string emit(Module& module, TargetMachine& nvptx) {
  Optimizer optimizer(&nvptx);
  SmallVector<Function*> kernels;
  for (Function& function : module)
    if (!function.isDeclaration()) kernels.push_back(&function);
  for (Function* kernel : kernels) {
    reduce_atomics(*kernel);
    read_bits_from_numbers(*kernel);
    optimizer.run(*kernel, "dce,scalarizer");
  }
  optimizer.run(module, "require<libcall-lowering-info>,function(expand-ir-insts<O1>,lower-switch,fix-irreducible)");
  for (Function* kernel : kernels) reduce_intrinsics(*kernel);
  for (Function* kernel : kernels) take_aggregates_apart(*kernel, optimizer);
  freeze_layout(module);
  for (GlobalVariable& shared : module.globals()) shared.setInitializer(UndefValue::get(shared.getValueType()));
  for (Function* kernel : kernels) {
    optimizer.run(*kernel, "instsimplify,adce");
    removeUnreachableBlocks(*kernel);
    convertUsersOfConstantsToInstructions(SmallVector<Constant*>(make_pointer_range(module.globals())), kernel);
    settle(*kernel);
    reduce_pointers(*kernel);
    reduce_integers(*kernel);
    merge_conversions(*kernel);
    replace_instructions(*kernel, choose_before_converting);
    optimizer.run(*kernel, "dce");
    settle(*kernel);
    sort_blocks(*kernel);
    name_shared_memory(*kernel);
    kernel->setAttributes({});
    kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  }
  optimizer.run(module, "globaldce,strip-dead-prototypes");

  const std::unique_ptr<TargetMachine> machine = create_machine("spirv64v1.2-unknown-unknown", "", "");
  // Its own passes would bring back what it cannot take. The device's compiler optimises anyway.
  machine->setOptLevel(CodeGenOptLevel::None);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  // LLVM 22 keeps the numbers of one module's blocks in a static table, and gives them to blocks of the next.
  constexpr double no_limit = 1e6;
  std::string binary = contained([&] { return emit_object(module, *machine); }, no_limit);
  validate(binary);
  return binary;
}

std::string as_words(const std::string& binary) {
  constexpr std::size_t header_bytes = 20;
  std::string text;
  for (std::size_t at = header_bytes, end = at; at + 4 <= binary.size(); at += 4) {
    const std::uint32_t word = support::endian::read32le(&binary[at]);
    if (at >= end) end = at + 4 * std::size_t{word >> 16};
    text += cat("!0x", std::hex, word, at + 4 >= end ? '\n' : ' ');
  }
  return text;
}

}  // namespace vcc::targets::spirv
