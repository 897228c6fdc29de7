#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/CFG.h>

#include <stdexcept>

#include "compiler/codegen/spirv/legalise.hpp"
#include "compiler/gpu/intrinsics.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler::spirv {

using namespace llvm;

namespace {

// In SPIR-V, 0 is a thread's own memory. In the kernel so far, it stands for any.
constexpr unsigned private_space = 0;
constexpr unsigned generic_space = 4;

class Reducer {
 public:
  explicit Reducer(Function& kernel) : kernel_(kernel), builder_(kernel.getContext()), word_(builder_.getInt64Ty()) {}

  void run() {
    for (Instruction* instruction : snapshot(kernel_))
      if (isa<AllocaInst>(instruction) && instruction != &kernel_.front().front())
        instruction->moveBefore(kernel_.front().begin());
    SmallVector<Instruction*> originals;
    for (BasicBlock* block : ReversePostOrderTraversal(&kernel_)) append_range(originals, make_pointer_range(*block));
    for (Instruction* instruction : originals)
      if (instruction->getType()->isPointerTy()) spaces_[instruction] = space_of(instruction);
    for (Instruction* instruction : originals) reduce(*instruction);
    for (Instruction* instruction : originals) {
      auto* phi = dyn_cast<PHINode>(instruction);
      if (phi == nullptr || !phi->getType()->isPointerTy()) continue;
      DenseMap<BasicBlock*, Value*> incoming;
      for (BasicBlock* from : phi->blocks()) {
        builder_.SetInsertPoint(from->getTerminator());
        Value*& value = incoming[from];
        if (value == nullptr) value = number(phi->getIncomingValueForBlock(from), spaces_[phi]);
        cast<PHINode>(numbers_[phi])->addIncoming(value, from);
      }
    }
    for (Instruction* instruction : replaced_) instruction->dropAllReferences();
    for (Instruction* instruction : replaced_) instruction->eraseFromParent();
  }

 private:
  unsigned space_of(Value* pointer) const {
    if (const auto known = spaces_.find(pointer); known != spaces_.end()) return known->second;
    if (const unsigned space = pointer->getType()->getPointerAddressSpace(); space != 0) return space;
    std::optional<unsigned> common;
    for (const Value* object : objects_of(pointer)) {
      const unsigned declared = object->getType()->getPointerAddressSpace();
      const unsigned space = isa<AllocaInst>(object) ? private_space : declared != 0 ? declared : generic_space;
      common = common.value_or(space) == space ? space : generic_space;
    }
    return common.value_or(generic_space);
  }

  // As instructions, which the builder would fold into constant expressions.
  Value* cast_to(Instruction::CastOps how, Value* value, Type* type) {
    return builder_.Insert(CastInst::Create(how, value, type));
  }

  // Through its first element. The back end would make the variable's own number a constant of the module, which
  // Mesa refuses, since shared memory has no address before a block runs.
  Value* number_of(GlobalVariable& variable) {
    Value*& known = numbers_[&variable];
    if (known != nullptr) return known;
    const IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(kernel_.front().getFirstNonPHIOrDbgOrAlloca());
    Value* zero = builder_.getInt64(0);
    Value* first = builder_.Insert(GetElementPtrInst::Create(variable.getValueType(), &variable, {zero, zero}));
    return known = cast_to(Instruction::PtrToInt, first, word_);
  }

  // The address as a number of the given space.
  Value* number(Value* pointer, unsigned space) {
    if (isa<UndefValue, ConstantPointerNull>(pointer)) return builder_.getInt64(0);
    // What is left of constant expressions has no variable in it.
    if (isa<ConstantExpr>(pointer))
      return ConstantFoldCastOperand(Instruction::PtrToInt, cast<Constant>(pointer), word_, kernel_.getDataLayout());
    if (pointer->getType()->isIntegerTy()) return builder_.CreateZExtOrTrunc(pointer, word_);
    Value* own = isa<GlobalVariable>(pointer) ? number_of(*cast<GlobalVariable>(pointer)) : numbers_.at(pointer);
    if (space_of(pointer) == space) return own;
    Value* typed = cast_to(Instruction::IntToPtr, own, builder_.getPtrTy(space_of(pointer)));
    return cast_to(Instruction::PtrToInt, cast_to(Instruction::AddrSpaceCast, typed, builder_.getPtrTy(space)), word_);
  }

  // Null if it stays.
  Value* replacement(Instruction& instruction) {
    const auto operand = [&](unsigned position, unsigned space) {
      return number(instruction.getOperand(position), space);
    };
    if (!instruction.getType()->isPointerTy()) {
      if (instruction.getNumOperands() == 0 || !instruction.getOperand(0)->getType()->isPointerTy()) return nullptr;
      // A kernel may keep the number, and use it as an address of any space.
      Value* pointer = instruction.getOperand(0);
      const unsigned space = pointer->getType()->getPointerAddressSpace() != 0 ? space_of(pointer) : generic_space;
      if (isa<PtrToIntInst>(instruction)) return builder_.CreateZExtOrTrunc(operand(0, space), instruction.getType());
      const auto* compare = dyn_cast<ICmpInst>(&instruction);
      if (compare == nullptr) return nullptr;
      const unsigned common = space_of(pointer) == space_of(compare->getOperand(1)) ? space_of(pointer) : generic_space;
      Value* left = operand(0, common);
      return builder_.CreateICmp(compare->getPredicate(), left, operand(1, common));
    }
    const unsigned space = spaces_[&instruction];
    if (isa<PHINode>(instruction)) return builder_.CreatePHI(word_, 2);
    if (isa<IntToPtrInst, AddrSpaceCastInst, FreezeInst, BitCastInst>(instruction)) return operand(0, space);
    if (isa<GetElementPtrInst>(instruction))
      return builder_.CreateAdd(operand(0, space), builder_.CreateSExtOrTrunc(instruction.getOperand(1), word_));
    if (!isa<SelectInst>(instruction))
      throw std::runtime_error(std::string("SPIR-V cannot take an address from ") + instruction.getOpcodeName());
    Value* chosen = operand(1, space);
    return builder_.CreateSelect(instruction.getOperand(0), chosen, operand(2, space));
  }

  void reduce(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    if (auto* local = dyn_cast<AllocaInst>(&instruction)) {
      builder_.SetInsertPoint(kernel_.front().getFirstNonPHIOrDbgOrAlloca());
      numbers_[local] = cast_to(Instruction::PtrToInt, local, word_);
    } else if (const auto addresses = accessed_addresses(instruction); !addresses.empty()) {
      const unsigned space = space_of(addresses.front());
      instruction.setOperand(
          isa<StoreInst>(instruction) ? 1 : 0,
          cast_to(Instruction::IntToPtr, number(addresses.front(), space), builder_.getPtrTy(space)));
    } else if (Value* result = replacement(instruction)) {
      if (instruction.getType()->isPointerTy()) {
        numbers_[&instruction] = result;
      } else {
        instruction.replaceAllUsesWith(result);
      }
      replaced_.push_back(&instruction);
    }
  }

  Function& kernel_;
  Builder builder_;
  Type* word_;
  DenseMap<Value*, unsigned> spaces_;
  DenseMap<Value*, Value*> numbers_;
  SmallVector<Instruction*> replaced_;
};

}  // namespace

void legalise_pointers(Function& kernel) { Reducer(kernel).run(); }

}  // namespace vcc::compiler::spirv
