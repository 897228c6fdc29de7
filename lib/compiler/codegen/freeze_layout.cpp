#include "compiler/codegen/freeze_layout.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include <stdexcept>

namespace vcc::compiler {

using namespace llvm;

namespace {

class Freezer {
 public:
  explicit Freezer(Module& module) : layout_(module.getDataLayout()), builder_(module.getContext()) {}

  void freeze(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    if (auto* local = dyn_cast<AllocaInst>(&instruction))
      return local->setAllocatedType(bytes_of(local->getAllocatedType()));
    if (auto* store = dyn_cast<StoreInst>(&instruction);
        store != nullptr && moves(store->getValueOperand()->getType())) {
      emit_store(*store, store->getValueOperand(), 0);
      store->eraseFromParent();
    } else if (Value* result = replacement(instruction)) {
      instruction.replaceAllUsesWith(result);
      instruction.eraseFromParent();
    }
  }

  void freeze(GlobalVariable& global) {
    Constant* value = frozen(*global.getInitializer());
    global.setAlignment(layout_.getPreferredAlign(&global));
    global.replaceInitializer(value);
  }

 private:
  // Whether its bytes may lie otherwise on the device.
  static bool moves(const Type* type) { return type->isAggregateType() || type->isPtrOrPtrVectorTy(); }

  ArrayType* bytes(std::uint64_t count) { return ArrayType::get(builder_.getInt8Ty(), count); }
  ArrayType* bytes_of(Type* type) { return bytes(layout_.getTypeAllocSize(type)); }

  // Each member of an aggregate, with its offset.
  SmallVector<std::pair<Type*, std::uint64_t>> members(Type* type) const {
    SmallVector<std::pair<Type*, std::uint64_t>> all;
    if (auto* record = dyn_cast<StructType>(type)) {
      for (unsigned i = 0; i < record->getNumElements(); ++i)
        all.emplace_back(record->getElementType(i), layout_.getStructLayout(record)->getElementOffset(i));
      return all;
    }
    Type* element = type->getContainedType(0);
    const std::uint64_t count =
        type->isArrayTy() ? type->getArrayNumElements() : cast<FixedVectorType>(type)->getNumElements();
    for (std::uint64_t i = 0; i < count; ++i) all.emplace_back(element, i * layout_.getTypeAllocSize(element));
    return all;
  }

  Value* replacement(Instruction& instruction) {
    Type* type = instruction.getType();
    if (auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && moves(type)) return emit_load(*load, type, 0);
    if (auto* address = dyn_cast<GetElementPtrInst>(&instruction))
      return builder_.CreatePtrAdd(address->getPointerOperand(), emitGEPOffset(&builder_, layout_, address, true));
    // These two take their width from the layout.
    if (isa<PtrToAddrInst>(instruction)) return builder_.CreatePtrToInt(instruction.getOperand(0), type);
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call != nullptr && call->getIntrinsicID() == Intrinsic::ptrmask) {
      Value* mask = call->getArgOperand(1);
      return builder_.CreateIntToPtr(
          builder_.CreateAnd(builder_.CreatePtrToInt(call->getArgOperand(0), mask->getType()), mask), type);
    }
    return nullptr;
  }

  Value* emit_load(LoadInst& original, Type* type, std::uint64_t offset) {
    if (type->isAggregateType()) {
      Value* whole = PoisonValue::get(type);
      for (const auto& [position, member] : enumerate(members(type)))
        whole = builder_.CreateInsertValue(whole, emit_load(original, member.first, offset + member.second), position);
      return whole;
    }
    Value* address = builder_.CreatePtrAdd(original.getPointerOperand(), builder_.getInt64(offset));
    Value* value = builder_.CreateAlignedLoad(type->isPtrOrPtrVectorTy() ? layout_.getIntPtrType(type) : type, address,
                                              commonAlignment(original.getAlign(), offset), original.isVolatile());
    return type->isPtrOrPtrVectorTy() ? builder_.CreateIntToPtr(value, type) : value;
  }

  void emit_store(StoreInst& original, Value* value, std::uint64_t offset) {
    Type* type = value->getType();
    if (type->isAggregateType()) {
      for (const auto& [position, member] : enumerate(members(type)))
        emit_store(original, builder_.CreateExtractValue(value, position), offset + member.second);
      return;
    }
    // As an instruction even for a constant, which the device's assembler could not widen.
    if (type->isPtrOrPtrVectorTy()) value = builder_.Insert(new PtrToIntInst(value, layout_.getIntPtrType(type)));
    builder_.CreateAlignedStore(value, builder_.CreatePtrAdd(original.getPointerOperand(), builder_.getInt64(offset)),
                                commonAlignment(original.getAlign(), offset), original.isVolatile());
  }

  Constant* packed(ArrayRef<Constant*> parts) { return ConstantStruct::getAnon(builder_.getContext(), parts, true); }

  Constant* frozen_address(Constant* address) {
    APInt offset(64, 0);
    auto* base = cast<Constant>(address->stripAndAccumulateConstantOffsets(layout_, offset, true));
    if (auto* number = dyn_cast<ConstantExpr>(base); number != nullptr && number->getOpcode() == Instruction::IntToPtr)
      if (const auto* value = dyn_cast<ConstantInt>(number->getOperand(0)))
        return builder_.getInt64(value->getZExtValue() + offset.getZExtValue());
    if (!isa<GlobalValue, ConstantPointerNull>(base)) throw std::runtime_error("a constant holds a computed address");
    return packed({ConstantExpr::getGetElementPtr(builder_.getInt8Ty(), base, builder_.getInt(offset.trunc(32))),
                   builder_.getInt32(0)});
  }

  // Of a type that takes the host's number of bytes under any layout.
  Constant* frozen(Constant& value) {
    Type* type = value.getType();
    if (value.isNullValue() || isa<UndefValue>(value)) return Constant::getNullValue(bytes_of(type));
    if (type->isPointerTy()) return frozen_address(&value);
    if (auto* expression = dyn_cast<ConstantExpr>(&value)) {
      if (expression->getOpcode() != Instruction::PtrToInt || !type->isIntegerTy(64))
        throw std::runtime_error("a constant holds a computed address");
      return frozen_address(expression->getOperand(0));
    }
    if (isa<ConstantDataArray>(value) || (!type->isAggregateType() && !type->isVectorTy())) return &value;

    SmallVector<Constant*> parts;
    std::uint64_t end = 0;
    const auto pad_to = [&](std::uint64_t offset) {
      if (offset > end) parts.push_back(Constant::getNullValue(bytes(offset - end)));
    };
    for (const auto& [position, member] : enumerate(members(type))) {
      pad_to(member.second);
      parts.push_back(frozen(*value.getAggregateElement(position)));
      end = member.second + layout_.getTypeAllocSize(member.first);
    }
    pad_to(layout_.getTypeAllocSize(type));
    return packed(parts);
  }

  const DataLayout& layout_;
  IRBuilder<> builder_;
};

}  // namespace

void freeze_layout(Module& module) {
  SmallVector<Constant*> globals;
  for (GlobalValue& global : module.global_values()) globals.push_back(&global);
  convertUsersOfConstantsToInstructions(globals);

  Freezer freezer(module);
  for (Function& function : module)
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) freezer.freeze(*instruction);
  for (GlobalVariable& global : module.globals()) freezer.freeze(global);
}

}  // namespace vcc::compiler
