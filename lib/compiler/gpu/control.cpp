#include "compiler/gpu/control.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/gpu/expand.hpp"
#include "compiler/gpu/intrinsics.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/callbacks.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/source_map.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

constexpr StringLiteral host_mark = "vcc.host";

bool is_on_host(const Value* object) {
  return isa<Argument, AllocaInst>(object) ||
         (isa<Instruction>(object) && cast<Instruction>(object)->hasMetadata(host_mark));
}

bool is_for_host(Value* address) { return all_of(objects_of(address), is_on_host); }

// The only calls through a pointer are the callbacks, which take the host's addresses.
bool escapes(AllocaInst& local) {
  SmallSetVector<Value*, 16> addresses;
  addresses.insert(&local);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    for (const Use& use : addresses[i]->uses()) {
      User* user = use.getUser();
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
        addresses.insert(user);
      } else if (isa<StoreInst>(user) ? use.getOperandNo() == 0
                                      : !isa<LoadInst, ICmpInst, MemIntrinsic, LifetimeIntrinsic, AssumeInst>(user) &&
                                            !(isa<CallInst>(user) && cast<CallInst>(user)->isIndirectCall())) {
        return true;
      }
    }
  }
  return false;
}

// Also those that one access may mean as well as the device's memory.
SmallSetVector<AllocaInst*, 8> device_locals(Function& entry) {
  SmallSetVector<AllocaInst*, 8> locals;
  for (Instruction& instruction : instructions(entry))
    if (auto* local = dyn_cast<AllocaInst>(&instruction); local != nullptr && escapes(*local)) locals.insert(local);
  const auto stays = [&](Value* object) {
    return is_on_host(object) && !(isa<AllocaInst>(object) && locals.contains(cast<AllocaInst>(object)));
  };
  for (bool grew = true; std::exchange(grew, false);) {
    for (Instruction& instruction : instructions(entry)) {
      for (Value* address : accessed_addresses(instruction)) {
        const SmallVector<Value*> objects = objects_of(address);
        if (all_of(objects, stays)) continue;
        for (Value* object : objects) grew |= isa<AllocaInst>(object) && locals.insert(cast<AllocaInst>(object));
      }
    }
  }
  return locals;
}

std::vector<std::string> loops_on_tensors(Function& entry) {
  const LoopInfo loops{DominatorTree(entry)};
  const auto is_tensor = [](Value* object) {
    return !is_on_host(object) && callee_name(*object) != given_address_name;
  };
  std::vector<std::string> locations;
  for (Instruction& instruction : instructions(entry)) {
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    const bool is_long = isa<MemIntrinsic>(instruction) && !isa<Constant>(cast<MemIntrinsic>(instruction).getLength());
    if ((loop == nullptr || loop->getLoopLatch() == nullptr) && !is_long) continue;
    if (none_of(accessed_addresses(instruction),
                [&](Value* address) { return any_of(objects_of(address), is_tensor); }))
      continue;
    std::string location = location_text(is_long ? instruction : *loop->getLoopLatch()->getTerminator());
    if (!location.empty() && !is_contained(locations, location)) locations.push_back(std::move(location));
  }
  return locations;
}

// The runtime frees their memory when the launch ends.
void move_to_device(Function& entry, ArrayRef<AllocaInst*> locals) {
  if (locals.empty()) return;
  Builder builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  CallInst* frame = builder.CreateCall(entry.getParent()->getOrInsertFunction(allocate_name, builder.getPtrTy(),
                                                                              builder.getPtrTy(), builder.getInt64Ty()),
                                       {entry.getArg(0), builder.getInt64(0)});
  const Align alignment = (*std::ranges::max_element(locals, {}, &AllocaInst::getAlign))->getAlign();
  Value* slack =
      builder.CreateAnd(builder.CreateNeg(builder.CreatePtrToInt(frame, builder.getInt64Ty())), alignment.value() - 1);
  Value* start = builder.CreatePtrAdd(frame, slack);
  std::uint64_t bytes = 0;
  for (AllocaInst* local : locals) {
    bytes = alignTo(bytes, local->getAlign());
    Value* address = builder.CreatePtrAdd(start, builder.getInt64(bytes));
    builder.SetInsertPoint(std::next(cast<Instruction>(address)->getIterator()));
    local->replaceAllUsesWith(address);
    bytes += std::max<std::uint64_t>(*local->getAllocationSize(entry.getDataLayout()), 1);
  }
  frame->setArgOperand(1, builder.getInt64(bytes + alignment.value()));
  for (AllocaInst* local : locals) local->eraseFromParent();
}

// Control code runs on one thread, while no region does.
void prepare_accesses(Function& entry) {
  for (Instruction* instruction : snapshot(entry)) {
    if (isa<LifetimeIntrinsic>(instruction)) {
      instruction->eraseFromParent();
    } else if (instruction->isAtomic()) {
      make_plain(*instruction);
    }
  }
}

void transfer_before(Instruction& place, edf::Callback callback, Value* to, Value* from, Value* bytes) {
  emit_before(place, [&](Builder& builder) {
    Value* status =
        call_back(builder, callback, builder.getInt32Ty(),
                  {place.getFunction()->getArg(0), to, from, builder.CreateZExt(bytes, builder.getInt64Ty())});
    abandon_if(builder, builder.CreateIsNotNull(status));
  });
}

void redirect(MemIntrinsic& call) {
  auto* copy = dyn_cast<MemTransferInst>(&call);
  const bool to_host = is_for_host(call.getRawDest());
  const bool from_host = copy == nullptr || is_for_host(copy->getRawSource());
  if (to_host && from_host) return;
  if (copy == nullptr || to_host == from_host) return expand_memory_intrinsic(call);
  transfer_before(call, to_host ? edf::Callback::Read : edf::Callback::Write, copy->getRawDest(), copy->getRawSource(),
                  copy->getLength());
  call.eraseFromParent();
}

void redirect_load_or_store(Instruction& access) {
  Value* address = getLoadStorePointerOperand(&access);
  if (address == nullptr || is_for_host(address)) return;
  Builder builder(&access);
  AllocaInst* cell = emit_local(builder, getLoadStoreType(&access));
  Value* bytes = builder.getInt64(access_size(access));
  access.setOperand(isa<StoreInst>(access) ? 1 : 0, cell);
  access.dropUnknownNonDebugMetadata();
  setLoadStoreAlignment(&access, cell->getAlign());
  if (isa<LoadInst>(access)) return transfer_before(access, edf::Callback::Read, cell, address, bytes);
  transfer_before(*access.getNextNode(), edf::Callback::Write, address, cell, bytes);
}

}  // namespace

void mark_as_host_address(Instruction& address) {
  address.setMetadata(host_mark, MDNode::get(address.getContext(), {}));
}

std::vector<std::string> reach_device_memory(Function& entry) {
  prepare_accesses(entry);
  std::vector<std::string> slow_loops = loops_on_tensors(entry);
  move_to_device(entry, device_locals(entry).getArrayRef());
  for (Instruction* instruction : snapshot(entry))
    if (auto* call = dyn_cast<MemIntrinsic>(instruction)) redirect(*call);
  for (Instruction* instruction : snapshot(entry)) redirect_load_or_store(*instruction);
  for (CallInst* call : calls_to(entry, given_address_name)) {
    Builder builder(call);
    call->replaceAllUsesWith(call_back(builder, edf::Callback::Constants, builder.getPtrTy(), {entry.getArg(0)}));
    call->eraseFromParent();
  }
  return slow_loops;
}

}  // namespace vcc::compiler::gpu
