#include "compiler/widen/private_memory.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

#include "compiler/analysis/variance.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::uint64_t most_unrolled_elements = 16;

void mark_valid(Instruction* access) { access->setMetadata(always_valid_mark, MDNode::get(access->getContext(), {})); }

struct Uses {
  SmallVector<Instruction*> accesses;
  SmallSetVector<MemIntrinsic*, 4> block_operations;
};

// Empty if the address escapes, or meets that of another object.
std::optional<Uses> trace_uses(AllocaInst& local) {
  Uses uses;
  SmallSetVector<Value*, 16> addresses;
  addresses.insert(&local);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    for (const Use& use : addresses[i]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
        addresses.insert(user);
      } else if (isa<LoadInst>(user) ||
                 (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex())) {
        uses.accesses.push_back(user);
      } else if (isa<MemSetInst, MemCpyInst>(user)) {
        uses.block_operations.insert(cast<MemIntrinsic>(user));
      } else if (!isa<ICmpInst>(user)) {
        return std::nullopt;
      }
    }
  }
  for (Value* address : addresses)
    if (isa<PHINode, SelectInst, GetElementPtrInst>(address))
      for (Value* operand : cast<User>(address)->operands())
        if (operand->getType()->isPointerTy() && !addresses.contains(operand)) return std::nullopt;
  return uses;
}

// The one size in which all of `uses` can be done, or 0. Aligned accesses of one size never partly overlap.
std::uint64_t common_size(const Uses& uses) {
  if (uses.accesses.empty()) return 0;
  const std::uint64_t size = access_size(*uses.accesses.front());
  const bool accesses_fit = all_of(uses.accesses, [&](const Instruction* access) {
    return !is_per_lane(*access) && access_size(*access) == size && getLoadStoreAlignment(access) >= size;
  });
  const bool operations_fit = all_of(uses.block_operations, [&](const MemIntrinsic* operation) {
    const auto* length = dyn_cast<ConstantInt>(operation->getLength());
    const auto* copy = dyn_cast<MemCpyInst>(operation);
    return length != nullptr && !length->isZero() && length->getZExtValue() % size == 0 &&
           operation->getDestAlign().valueOrOne() >= size &&
           (copy == nullptr || copy->getSourceAlign().valueOrOne() >= size);
  });
  return accesses_fit && operations_fit ? size : 0;
}

void expand(MemIntrinsic& operation, std::uint64_t size) {
  Builder builder(&operation);
  IntegerType* element = builder.getIntNTy(static_cast<unsigned>(8 * size));
  const auto emit_element = [&](Value* index) {
    Value* value = nullptr;
    if (const auto* copy = dyn_cast<MemCpyInst>(&operation)) {
      value = builder.CreateAlignedLoad(element, builder.CreateGEP(element, copy->getRawSource(), index), Align(size));
    } else {
      value = builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(operation).getValue(), element),
                                ConstantInt::get(element, APInt::getSplat(element->getBitWidth(), APInt(8, 1))));
    }
    builder.CreateAlignedStore(value, builder.CreateGEP(element, operation.getRawDest(), index), Align(size));
  };
  const std::uint64_t count = cast<ConstantInt>(operation.getLength())->getZExtValue() / size;
  if (count <= most_unrolled_elements) {
    for (std::uint64_t i = 0; i < count; ++i) emit_element(builder.getInt64(i));
  } else {
    const auto [inside, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), operation.getIterator());
    builder.SetInsertPoint(inside);
    emit_element(index);
  }
  operation.eraseFromParent();
}

void interleave(Instruction& access, AllocaInst& local, std::uint64_t size, unsigned lanes) {
  Builder builder(&access);
  Value* address = getLoadStorePointerOperand(&access);
  std::int64_t constant = 0;
  const bool fixed = GetPointerBaseWithConstantOffset(address, constant, access.getDataLayout()) == &local;
  Value* offset = fixed ? builder.getInt64(static_cast<std::uint64_t>(constant))
                        : builder.CreatePtrDiff(builder.getInt8Ty(), address, &local);
  Value* cell = builder.CreatePtrAdd(&local, builder.CreateMul(offset, builder.getInt64(lanes)));
  cell = builder.CreatePtrAdd(cell, builder.CreateMul(emit_lane(builder), builder.getInt64(size)));
  access.setOperand(isa<LoadInst>(access) ? LoadInst::getPointerOperandIndex() : StoreInst::getPointerOperandIndex(),
                    cell);
  setLoadStoreAlignment(&access, Align(size));
  if (fixed && constant >= 0 &&
      static_cast<std::uint64_t>(constant + static_cast<std::int64_t>(size)) * lanes <=
          *local.getAllocationSize(access.getDataLayout())) {
    mark_valid(&access);
  } else if (size * lanes <= *local.getAllocationSize(access.getDataLayout())) {
    access.setMetadata(whole_row_mark, MDNode::get(access.getContext(), {}));
  }
}

}  // namespace

void address_locals_by_lane(Function& function, unsigned lanes) {
  SmallVector<AllocaInst*> locals;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* local = dyn_cast<AllocaInst>(&instruction)) locals.push_back(local);
  // Expanding a block operation may split the first block, and every local has to stay in it.
  for (AllocaInst* local : reverse(locals)) local->moveBefore(function.getEntryBlock().begin());

  for (AllocaInst* local : locals) {
    const std::uint64_t bytes = alignTo(*local->getAllocationSize(function.getDataLayout()), local->getAlign());
    Builder builder(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    local->setAllocatedType(ArrayType::get(builder.getInt8Ty(), bytes * lanes));
    local->setOperand(0, builder.getInt32(1));
    local->setAlignment(std::max(local->getAlign(), Align(64)));

    const auto uses = trace_uses(*local);
    if (const std::uint64_t size = uses ? common_size(*uses) : 0) {
      for (MemIntrinsic* operation : uses->block_operations) expand(*operation, size);
      const Uses expanded = *trace_uses(*local);
      for (Instruction* access : expanded.accesses) interleave(*access, *local, size, lanes);
    } else {
      Value* own = builder.CreatePtrAdd(local, builder.CreateMul(emit_lane(builder), builder.getInt64(bytes)));
      local->replaceUsesWithIf(own, [&](const Use& use) { return use.getUser() != own; });
    }
  }
}

SmallVector<Field> fields_of(const Argument& pointer, std::uint64_t size) {
  const DataLayout& layout = pointer.getParent()->getDataLayout();
  std::map<std::uint64_t, Type*> narrowest;
  for (const Instruction& instruction : instructions(*pointer.getParent())) {
    std::int64_t offset = 0;
    if (!isa<LoadInst, StoreInst>(instruction) || is_per_lane(instruction) ||
        GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(&instruction), offset, layout) != &pointer)
      continue;
    Type*& type = narrowest[static_cast<std::uint64_t>(offset)];
    if (type == nullptr || access_size(instruction) < layout.getTypeStoreSize(type))
      type = getLoadStoreType(&instruction);
  }

  SmallVector<Field> fields;
  for (std::uint64_t offset = 0; offset < size; offset += layout.getTypeStoreSize(fields.back().type)) {
    const auto next = narrowest.upper_bound(offset);
    const std::uint64_t room = (next != narrowest.end() ? std::min(next->first, size) : size) - offset;
    const auto known = narrowest.find(offset);
    const bool usable = known != narrowest.end() && layout.getTypeStoreSize(known->second) <= room;
    const auto word_bits = static_cast<unsigned>(8 * std::min<std::uint64_t>(bit_floor(room), 4));
    fields.push_back({offset, usable ? known->second : Type::getIntNTy(pointer.getContext(), word_bits)});
  }
  return fields;
}

Value* field_address(Builder& builder, Value* spread, const Field& field, unsigned lanes) {
  return builder.CreatePtrAdd(spread, builder.getInt64(field.offset * lanes));
}

void spread_over_lanes(Argument& pointer, ArrayRef<Field> fields, Align alignment, unsigned lanes) {
  Function& function = *pointer.getParent();
  Builder builder(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const std::uint64_t size = fields.back().offset + function.getDataLayout().getTypeStoreSize(fields.back().type);
  AllocaInst* own = emit_local_bytes(builder, size, alignment);
  pointer.replaceAllUsesWith(own);

  const auto in_lanes = [&](const Field& field) {
    return builder.CreateGEP(field.type, field_address(builder, &pointer, field, lanes), emit_lane(builder));
  };
  const auto in_own = [&](const Field& field) { return builder.CreatePtrAdd(own, builder.getInt64(field.offset)); };
  for (const Field& field : fields) {
    LoadInst* value = builder.CreateAlignedLoad(field.type, in_lanes(field), Align(1));
    mark_valid(value);
    builder.CreateAlignedStore(value, in_own(field), commonAlignment(alignment, field.offset));
  }
  for (BasicBlock& block : function) {
    if (!isa<ReturnInst>(block.getTerminator())) continue;
    builder.SetInsertPoint(block.getTerminator());
    for (const Field& field : fields) {
      Value* value = builder.CreateAlignedLoad(field.type, in_own(field), commonAlignment(alignment, field.offset));
      mark_valid(builder.CreateAlignedStore(value, in_lanes(field), Align(1)));
    }
  }
}

}  // namespace vcc::compiler
