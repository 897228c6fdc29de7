#include "compiler/portable/instrument_accesses.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/check_hooks.hpp"

namespace vcc::compiler {

using namespace llvm;
using edf::CheckSite;
using edf::Hook;

namespace {

enum MarkerOperand : unsigned { Cell, First, Names };

struct Access {
  Instruction* instruction;
  Use* address;
  Value* bytes;
  std::int32_t touch;
  CallInst* marker = nullptr;  // if the address comes straight from a view's indices
};

class AccessFinder {
 public:
  std::vector<Access> found;

  void visit(Instruction& instruction) {
    constexpr std::int32_t update = CheckSite::Reads | CheckSite::Writes;
    if (isa<LoadInst>(instruction)) {
      add(instruction, 0, instruction.getType(), CheckSite::Reads);
    } else if (isa<StoreInst>(instruction)) {
      add(instruction, 1, instruction.getOperand(0)->getType(), CheckSite::Writes);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      add(instruction, 0, instruction.getOperand(1)->getType(), update);
    } else if (auto* call = dyn_cast<CallInst>(&instruction)) {
      visit_call(*call);
    }
  }

 private:
  // Those of the C library's functions that take an address.
  void visit_call(CallInst& call) {
    const StringRef name = callee_name(call);
    const auto is_math = [&](StringRef function) { return name == function || name == (function + "f").str(); };
    const bool copies = isa<MemTransferInst>(call) || name == "memcpy" || name == "memmove";
    const bool compares = name == "memcmp" || name == "bcmp";
    if (copies || compares) add(call, 1, call.getArgOperand(2), CheckSite::Reads);
    if (compares) add(call, 0, call.getArgOperand(2), CheckSite::Reads);
    if (copies || isa<MemSetInst>(call) || name == "memset") add(call, 0, call.getArgOperand(2), CheckSite::Writes);
    if (is_math("frexp") || is_math("remquo"))
      add(call, call.arg_size() - 1, Type::getInt32Ty(call.getContext()), CheckSite::Writes);
    if (is_math("modf") || is_math("sincos"))
      for (unsigned operand = 1; operand < call.arg_size(); ++operand)
        add(call, operand, call.getArgOperand(0)->getType(), CheckSite::Writes);
  }

  void add(Instruction& instruction, unsigned operand, Type* type, std::int32_t touch) {
    const std::uint64_t bytes = instruction.getDataLayout().getTypeStoreSize(type);
    add(instruction, operand, ConstantInt::get(Type::getInt64Ty(type->getContext()), bytes), touch);
  }

  void add(Instruction& instruction, unsigned operand, Value* bytes, std::int32_t touch) {
    Use& address = instruction.getOperandUse(operand);
    found.push_back({&instruction, &address, bytes, touch | (instruction.isAtomic() ? CheckSite::Atomic : 0),
                     callee_name(*address) == checked_cell_name ? cast<CallInst>(address) : nullptr});
  }
};

// The one object that an address is derived from.
struct Origin {
  std::int32_t kind = CheckSite::Unknown;
  Value* object = nullptr;
};

class Instrumenter {
 public:
  Instrumenter(Function& entry, const edf::Signature& signature, Value& hooks,
               const SmallPtrSetImpl<const Value*>& shared)
      : entry_(entry), signature_(signature), hooks_(&hooks), shared_(shared), builder_(entry.getContext()) {}

  void run() {
    AccessFinder finder;
    for (Instruction& instruction : instructions(entry_)) finder.visit(instruction);
    const SmallVector<CallInst*> markers = calls_to(entry_, checked_cell_name);
    unsigned most_axes = 1;
    for (CallInst* marker : markers) {
      most_axes = std::max(most_axes, rank_of(*marker));
      marker->replaceAllUsesWith(marker->getArgOperand(Cell));
    }
    builder_.SetInsertPoint(&entry_.getEntryBlock(), entry_.getEntryBlock().begin());
    indices_ = builder_.CreateAlloca(ArrayType::get(builder_.getInt64Ty(), 3 * most_axes));

    for (const Access& access : finder.found) check_access(access);
    for (CallInst* marker : markers) {
      check_indices(*marker);
      marker->eraseFromParent();
    }
  }

 private:
  static unsigned rank_of(const CallInst& marker) { return (marker.arg_size() - Names) / 3; }

  // `member` counts those of an edf::CheckedIndex.
  static Value* of_axis(const CallInst& marker, unsigned axis, unsigned member) {
    return marker.getArgOperand(Names + member * rank_of(marker) + axis);
  }

  Origin origin_of(Value* address) const {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(address, objects, nullptr, 0);
    if (objects.size() != 1) return {};
    auto* object = const_cast<Value*>(objects.front());
    if (isa<AllocaInst>(object)) return {CheckSite::Local, object};
    if (isa<GlobalVariable>(object)) return {CheckSite::Constant, object};
    if (callee_name(*object) == allocate_name) return {CheckSite::Scratch, object};
    for (const auto& [position, tensor] : enumerate(signature_.parameters.tensors))
      if (argument_slot(*object) == tensor.first_slot) return {static_cast<std::int32_t>(position), object};
    return {CheckSite::Unknown, object};
  }

  Constant* site(const Instruction& instruction, std::int32_t touch, const Origin& origin) {
    Constant*& location = locations_[location_text(instruction)];
    if (location == nullptr) location = builder_.CreateGlobalString(location_text(instruction));
    Constant* fields = ConstantStruct::getAnon({location, builder_.getInt32(sites_++), builder_.getInt32(touch),
                                                ConstantInt::getSigned(builder_.getInt32Ty(), origin.kind)});
    return new GlobalVariable(*entry_.getParent(), fields->getType(), true, GlobalValue::PrivateLinkage, fields);
  }

  // Leaves the builder where the reason is to be reported.
  void fail_if(Value* condition, Instruction& before) {
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(condition, before.getIterator(), true));
    builder_.SetInsertPoint(emit_failure(builder_, "a check failed"));
  }

  // Returns their number.
  Value* store_indices(const CallInst& marker) {
    for (unsigned field = 0; field < 3 * rank_of(marker); ++field)
      builder_.CreateStore(of_axis(marker, field / 3, field % 3),
                           builder_.CreateConstGEP1_32(builder_.getInt64Ty(), indices_, field));
    return builder_.getInt64(rank_of(marker));
  }

  void check_indices(CallInst& marker) {
    if (rank_of(marker) == 0) return;
    builder_.SetInsertPoint(&marker);
    Value* outside = builder_.getFalse();
    for (unsigned axis = 0; axis < rank_of(marker); ++axis)
      outside = builder_.CreateOr(
          builder_.CreateICmpUGE(builder_.CreateFreeze(of_axis(marker, axis, 1)), of_axis(marker, axis, 2)), outside);
    const Origin origin = origin_of(marker.getArgOperand(First));
    fail_if(outside, marker);
    call_hook(builder_, hooks_, Hook::BadIndex,
              {site(marker, 0, origin), origin.kind == CheckSite::Scratch ? origin.object : marker.getArgOperand(First),
               indices_, store_indices(marker)});
  }

  void check_size(const Access& access, const Origin& origin) {
    const DataLayout& layout = entry_.getDataLayout();
    const std::uint64_t size = origin.kind == CheckSite::Local
                                   ? *cast<AllocaInst>(origin.object)->getAllocationSize(layout)
                                   : layout.getTypeAllocSize(cast<GlobalVariable>(origin.object)->getValueType());
    const auto known = (*access.address)->getPointerOffsetFrom(origin.object, layout);
    const auto* bytes = dyn_cast<ConstantInt>(access.bytes);
    if (known && *known >= 0 && bytes != nullptr && static_cast<std::uint64_t>(*known) + bytes->getZExtValue() <= size)
      return;
    builder_.SetInsertPoint(access.instruction);
    Value* limit = builder_.getInt64(size);
    Value* offset = builder_.CreatePtrDiff(builder_.getInt8Ty(), *access.address, origin.object);
    fail_if(builder_.CreateOr(builder_.CreateICmpUGT(offset, limit),
                              builder_.CreateICmpUGT(access.bytes, builder_.CreateSub(limit, offset))),
            *access.instruction);
    call_hook(builder_, hooks_, Hook::BadOffset, {site(*access.instruction, access.touch, origin), offset, limit});
  }

  void check_access(const Access& access) {
    const Origin origin = origin_of(*access.address);
    // The slots and the hooks are not the user's.
    if (origin.object == hooks_ || isa_and_present<Argument>(origin.object)) return;
    if (origin.kind == CheckSite::Local || origin.kind == CheckSite::Constant) {
      check_size(access, origin);
      if (!shared_.contains(origin.object)) return;
    }
    builder_.SetInsertPoint(access.instruction);
    Value* base = origin.kind == CheckSite::Unknown ? ConstantPointerNull::get(builder_.getPtrTy()) : origin.object;
    Value* refused = call_hook(builder_, hooks_, Hook::Access,
                               {site(*access.instruction, access.touch, origin), *access.address, access.bytes, base});
    fail_if(builder_.CreateIsNotNull(refused), *access.instruction);
    // The runtime knows the layouts of parameters, but not those of scratch tensors.
    if (access.marker != nullptr && origin.kind < 0)
      call_hook(builder_, hooks_, Hook::Explain, {indices_, store_indices(*access.marker)});
  }

  Function& entry_;
  const edf::Signature& signature_;
  Value* hooks_;
  const SmallPtrSetImpl<const Value*>& shared_;
  Builder builder_;
  Value* indices_ = nullptr;
  StringMap<Constant*> locations_;
  std::uint32_t sites_ = 0;
};

}  // namespace

void instrument_accesses(Function& entry, const edf::Signature& signature, Value& hooks,
                         const SmallPtrSetImpl<const Value*>& shared) {
  Instrumenter(entry, signature, hooks, shared).run();
}

}  // namespace vcc::compiler
