#include "compiler/widen/wide_memory.hpp"

#include "compiler/ir/instructions.hpp"
#include "compiler/widen/private_memory.hpp"
#include "compiler/widen/shuffles.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Instruction* with_alias_facts(Instruction* wide, const Instruction& original) {
  wide->copyMetadata(original, {LLVMContext::MD_tbaa});
  return with_alias_scopes(wide, original);
}

void emit_prefetch(Builder& builder, Value* address, std::uint64_t ahead) {
  builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::prefetch,
                          {builder.CreatePtrAdd(address, builder.getInt64(ahead)), builder.getInt32(0),
                           builder.getInt32(3), builder.getInt32(1)});
}

}  // namespace

bool can_write_back(const Instruction& store, const Variances& variances) {
  const Value* address = getLoadStorePointerOperand(&store);
  return isa<StoreInst>(store) && any_of(address->users(), [&](const User* user) {
           const auto* load = dyn_cast<LoadInst>(user);
           return load != nullptr && load->isSimple() && access_size(*load) == access_size(store) &&
                  !variances.flow().is_masked(load->getParent()) &&
                  variances.flow().dominators().dominates(load, &store);
         });
}

void WideMemory::emit(Instruction& access, const Copies& mask) {
  auto* store = dyn_cast<StoreInst>(&access);
  if (streaming_ != nullptr && mask.empty() && store != nullptr && access.hasMetadata(LLVMContext::MD_nontemporal))
    return emit_streaming_store(*store);
  if (mask.empty() && access.hasMetadata(across_rows_mark)) return emit_transposed_load(cast<LoadInst>(access));
  values_.define(&access, values_.for_copies(variances_.of(&access), [&](unsigned copy) {
    Value* active = mask.empty() ? nullptr : mask[copy];
    return store != nullptr ? emit_store(*store, copy, active) : emit_load(cast<LoadInst>(access), copy, active);
  }));
}

Value* WideMemory::lowest_address(Instruction& access, unsigned copy) {
  Value* address = getLoadStorePointerOperand(&access);
  const std::int64_t stride = variances_.of(address).stride;
  if (stride > 0) return values_.held(address, copy);
  return builder_.CreatePtrAdd(values_.held(address, copy),
                               ConstantInt::getSigned(builder_.getInt64Ty(), stride * (grid_.lanes - 1)));
}

// Where a whole vector can be touched in place of a masked access, or null.
Value* WideMemory::valid_address(Instruction& access, unsigned copy, Value* lowest) {
  if (access.hasMetadata(always_valid_mark)) return lowest;
  if (!options_.machine.has(edf::Feature::LaneMoves)) return nullptr;
  if (AllocaInst* local = accessed_local(access);
      local != nullptr && access.hasMetadata(whole_row_mark) && variances_.access(access) == Access::Consecutive) {
    // If any lane is active, the row is within the local. If none is, any row will do.
    Value* start = values_.held(local, copy);
    const std::uint64_t last = *local->getAllocationSize(access.getDataLayout()) - access_size(access) * grid_.lanes;
    Value* offset = builder_.CreateFreeze(builder_.CreatePtrDiff(builder_.getInt8Ty(), lowest, start));
    return builder_.CreatePtrAdd(start,
                                 builder_.CreateBinaryIntrinsic(Intrinsic::umin, offset, builder_.getInt64(last)));
  }
  const bool masks_are_slow = !options_.machine.has(edf::Feature::MaskRegisters);
  return masks_are_slow && options_.extra != Extra::Mask && can_write_back(access, variances_) ? lowest : nullptr;
}

Value* WideMemory::emit_load(LoadInst& load, unsigned copy, Value* mask) {
  Type* type = values_.vector_type(load.getType());
  const std::uint64_t size = access_size(load);
  const Align alignment = commonAlignment(load.getAlign(), size);
  const bool is_reversed = variances_.access(load) == Access::Reversed;
  Value* address = lowest_address(load, copy);
  Instruction* loaded = nullptr;
  if (Value* whole = mask == nullptr ? address : valid_address(load, copy, address)) {
    loaded = builder_.CreateAlignedLoad(type, whole, alignment);
  } else {
    loaded =
        builder_.CreateMaskedLoad(type, address, alignment, is_reversed ? builder_.CreateVectorReverse(mask) : mask,
                                  Constant::getNullValue(type));
  }
  with_alias_facts(loaded, load);
  const bool starts_line = copy % grid_.interleave * size * grid_.lanes % edf::cache_line == 0 &&
                           size * grid_.lanes * grid_.interleave >= edf::cache_line;
  if (options_.prefetch != 0 && !is_reversed && starts_line && mask == nullptr &&
      !load.hasMetadata(always_valid_mark) && variances_.flow().loops().getLoopFor(load.getParent()) == nullptr)
    emit_prefetch(builder_, address, options_.prefetch);
  return is_reversed ? builder_.CreateVectorReverse(loaded) : loaded;
}

// Each lane loads its cells of all the rows as one vector.
void WideMemory::emit_transposed_load(LoadInst& load) {
  const std::uint64_t size = access_size(load);
  Type* type = FixedVectorType::get(load.getType(), grid_.rows);
  Copies copies(grid_.copies());
  for (unsigned part = 0; part < grid_.interleave; ++part) {
    SmallVector<Value*> columns;
    for (unsigned position = 0; position < grid_.lanes; ++position) {
      Value* address = values_.lane(load.getPointerOperand(), part, builder_.getInt32(position));
      columns.push_back(
          with_alias_facts(builder_.CreateAlignedLoad(type, address, commonAlignment(load.getAlign(), size)), load));
      if (options_.transposed_prefetch != 0) emit_prefetch(builder_, address, options_.transposed_prefetch);
    }
    for (const auto& [row, cells] : enumerate(transpose(builder_, columns)))
      copies[row * grid_.interleave + part] = cells;
  }
  values_.define(&load, copies);
}

Value* WideMemory::emit_store(StoreInst& store, unsigned copy, Value* mask) {
  Value* value = values_.vector(store.getValueOperand(), copy);
  const Align alignment = commonAlignment(store.getAlign(), access_size(store));
  Value* address = lowest_address(store, copy);
  if (variances_.access(store) == Access::Reversed) {
    value = builder_.CreateVectorReverse(value);
    if (mask != nullptr) mask = builder_.CreateVectorReverse(mask);
  }
  if (mask != nullptr) {
    Value* whole = valid_address(store, copy, address);
    if (whole == nullptr) return with_alias_facts(builder_.CreateMaskedStore(value, address, alignment, mask), store);
    address = whole;
    value = builder_.CreateSelect(
        mask, value, with_alias_facts(builder_.CreateAlignedLoad(value->getType(), address, alignment), store));
  }
  return with_alias_facts(builder_.CreateAlignedStore(value, address, alignment), store);
}

// One test serves all the copies, since a branch between them would keep their work from overlapping.
void WideMemory::emit_streaming_store(StoreInst& store) {
  const std::uint64_t bytes = std::min<std::uint64_t>(access_size(store) * grid_.lanes, edf::cache_line);
  Value* address = builder_.getInt64(0);
  for (unsigned row = 0; row < grid_.rows; ++row)
    address = builder_.CreateOr(
        builder_.CreatePtrToInt(values_.held(store.getPointerOperand(), row * grid_.interleave), builder_.getInt64Ty()),
        address);
  const auto emit_all = [&](bool streamed) {
    values_.for_copies(variances_.of(&store), [&](unsigned copy) {
      auto* wide = cast<StoreInst>(emit_store(store, copy, nullptr));
      if (streamed) wide->setAlignment(Align(bytes));
      if (streamed) wide->copyMetadata(store, {LLVMContext::MD_nontemporal});
      return wide;
    });
  };
  emit_if(
      builder_, builder_.CreateAnd(streaming_, builder_.CreateIsNull(builder_.CreateAnd(address, bytes - 1))),
      [&] { emit_all(true); }, [&] { emit_all(false); });
}

}  // namespace vcc::compiler
