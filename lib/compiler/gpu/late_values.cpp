#include "compiler/gpu/late_values.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

#include "compiler/gpu/intrinsics.hpp"
#include "compiler/gpu/late_uses.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/callbacks.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/schedule/gpu_legality.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

// The total's words then reach the control code as values.
void expose_total(const Region& region) {
  const RegionTraits traits = region.traits();
  Builder builder(&region.call());
  Value* total = region.total();
  AllocaInst* own =
      emit_local_bytes(builder, alignTo(traits.total_size, 8), std::max(traits.total_alignment, Align(8)));
  builder.CreateMemCpy(own, own->getAlign(), total, traits.total_alignment, traits.total_size);
  region.call().setArgOperand(2, own);
  builder.SetInsertPoint(region.call().getNextNode());
  for (std::uint64_t offset = 0; offset < traits.total_size; offset += 8) {
    Type* type = builder.getIntNTy(8 * std::min<std::uint64_t>(traits.total_size - offset, 8));
    Value* word = builder.CreateAlignedLoad(type, builder.CreatePtrAdd(own, builder.getInt64(offset)), Align(8));
    builder.CreateAlignedStore(word, builder.CreatePtrAdd(total, builder.getInt64(offset)),
                               commonAlignment(traits.total_alignment, offset));
  }
}

// The host and the device must round alike, or a result would depend on which of them had computed it.
void split_fused_products(Function& entry) {
  replace_instructions(entry, [](Builder& builder, Instruction& instruction) -> Value* {
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != Intrinsic::fmuladd) return nullptr;
    return builder.CreateFAdd(builder.CreateFMul(call->getArgOperand(0), call->getArgOperand(1)),
                              call->getArgOperand(2));
  });
}

Value* as_word(Builder& builder, Value* value) {
  return builder.CreateZExt(builder.CreateBitCast(value, builder.getIntNTy(value->getType()->getScalarSizeInBits())),
                            builder.getInt64Ty());
}

Value* from_word(Builder& builder, Value* word, Type* type) {
  return builder.CreateBitCast(builder.CreateTrunc(word, builder.getIntNTy(type->getScalarSizeInBits())), type);
}

class Deferrer {
 public:
  explicit Deferrer(Function& entry) : entry_(entry) {}

  LateValues defer(const edf::SlotRow& parameters) && {
    {
      const LateUses uses(entry_);
      find_arguments(uses, parameters);
      for (const Region& region : Region::in(entry_))
        if (can_merge_on_device(region)) find_total(uses, region);
      for (Instruction* value : late_)
        for (Use& use : value->uses()) actions_.push_back({&use, uses.kind_of(use), &uses.place_to_wait(use)});
    }
    for (Instruction* value : late_) {
      if (isa<FPMathOperator>(value)) value->copyFastMathFlags(FastMathFlags());
      if (auto* phi = dyn_cast<PHINode>(value)) add_joining_source(*phi);
    }
    for (const Action& action : actions_) rewrite(action);
    for (const Region& region : Region::in(entry_)) write_prologue(region);
    return std::move(found_);
  }

 private:
  struct Source {
    Value* cell;
    std::uint64_t offset = 0;  // in bytes
    bool has_zeros_above = true;
  };

  struct Action {
    Use* use;
    LateUse kind;
    Instruction* place_to_wait;
  };

  // The loads of one slot or one total are all late, or none is.
  bool add_if_late(const LateUses& uses, ArrayRef<LoadInst*> loads) {
    SetVector<Instruction*> all;
    for (LoadInst* load : loads) {
      const std::optional<SetVector<Instruction*>> late = uses.follow(*load);
      if (!late) return false;
      all.insert_range(*late);
    }
    late_.insert_range(all);
    return true;
  }

  void find_arguments(const LateUses& uses, const edf::SlotRow& parameters) {
    const Argument& arguments = *entry_.getArg(1);
    std::map<std::size_t, SmallVector<LoadInst*>> loads;
    for (const edf::ScalarUse& scalar : parameters.scalars) loads[scalar.slot];
    for (const std::size_t slot : parameters.value_slots) loads[slot];
    for (Instruction& instruction : instructions(entry_)) {
      for (const Use& operand : instruction.operands()) {
        if (!operand->getType()->isPointerTy() || isa<GetElementPtrInst>(instruction) ||
            !is_contained(objects_of(operand), &arguments))
          continue;
        const std::optional<std::uint64_t> offset = offset_in(arguments, operand);
        const auto* copy = dyn_cast<MemCpyInst>(&instruction);
        const bool is_sized_copy = copy != nullptr && isa<ConstantInt>(copy->getLength());
        if (!offset || !(isa<LoadInst>(instruction) || is_sized_copy)) return;
        const std::uint64_t end =
            *offset + (is_sized_copy ? cast<ConstantInt>(copy->getLength())->getZExtValue() : access_size(instruction));
        if (!fits_cell(instruction.getType()) || end > *offset / 8 * 8 + 8) {
          loads.erase(loads.lower_bound(*offset / 8), loads.lower_bound(divideCeil(end, 8)));
        } else if (const auto own = loads.find(*offset / 8); own != loads.end()) {
          own->second.push_back(cast<LoadInst>(&instruction));
        }
      }
    }
    for (const auto& [slot, own] : loads) {
      if (any_of(own, [&](const LoadInst* load) { return uses.is_in_host_loop(*load); }) || !add_if_late(uses, own))
        continue;
      found_.slots.push_back(slot);
      for (LoadInst* load : own) {
        Builder builder(load);
        Value* cell = call_back(builder, edf::Callback::Argument, builder.getInt64Ty(),
                                {entry_.getArg(0), builder.getInt64(slot)});
        sources_[load] = {cell, offset_in(arguments, load->getPointerOperand()).value_or(0) % 8,
                          access_size(*load) == 8};
      }
    }
  }

  void find_total(const LateUses& uses, const Region& region) {
    SmallVector<LoadInst*> loads;
    for (Instruction& instruction : *region.call().getParent())
      if (isa<LoadInst>(instruction) && accessed_local(instruction) == region.total())
        loads.push_back(cast<LoadInst>(&instruction));
    if (!add_if_late(uses, loads)) return;
    Value* cell = cell_of(region);
    for (LoadInst* load : loads) {
      APInt offset(64, 0);
      load->getPointerOperand()->stripAndAccumulateConstantOffsets(entry_.getDataLayout(), offset, true);
      sources_[load] = {cell, offset.getZExtValue()};
    }
  }

  Value* cell_of(const Region& reduction) {
    Builder builder(&reduction.call());
    Value* local = found_.regions[&reduction.call()].cell = emit_local(builder, builder.getInt64Ty());
    builder.CreateStore(builder.getInt64(0), local);
    builder.SetInsertPoint(reduction.call().getParent(), std::next(reduction.call().getIterator()));
    return builder.CreateLoad(builder.getInt64Ty(), local);
  }

  void add_joining_source(PHINode& phi) {
    Builder builder(&phi);
    PHINode* cell = builder.CreatePHI(builder.getInt64Ty(), phi.getNumIncomingValues());
    for (BasicBlock* from : phi.blocks()) cell->addIncoming(builder.getInt64(0), from);
    sources_[&phi] = {cell};
  }

  bool is_late(Value* value) const { return late_.contains(dyn_cast<Instruction>(value)); }

  // Whether one of the sources of these values has a cell.
  Value* has_cell(Builder& builder, ArrayRef<Value*> values) const {
    SetVector<Value*> reached(from_range, values);
    Value* cells = builder.getInt64(0);
    for (std::size_t next = 0; next < reached.size(); ++next) {
      if (const auto source = sources_.find(reached[next]); source != sources_.end()) {
        cells = builder.CreateOr(source->second.cell, cells);
      } else if (is_late(reached[next])) {
        reached.insert_range(cast<Instruction>(reached[next])->operand_values());
      }
    }
    return builder.CreateIsNotNull(cells);
  }

  // Computes a value anew, from what its sources' cells hold. `space` is that of the cells' addresses.
  Value* replay(Builder& builder, Value* value, unsigned space, DenseMap<Value*, Value*>& known) const {
    if (!is_late(value)) return value;
    if (Value* done = known.lookup(value)) return done;
    Value* result = nullptr;
    if (const auto found = sources_.find(value); found != sources_.end()) {
      const Source& source = found->second;
      const auto from_cell = [&] {
        Value* address = builder.CreateIntToPtr(builder.CreateAdd(source.cell, builder.getInt64(source.offset / 8 * 8)),
                                                builder.getPtrTy(space));
        Value* word = builder.CreateAlignedLoad(builder.getInt64Ty(), address, Align(8));
        return Values{from_word(builder, builder.CreateLShr(word, source.offset % 8 * 8), value->getType())};
      };
      result =
          emit_choice(builder, builder.CreateIsNotNull(source.cell), from_cell, [&] { return Values{value}; }).front();
    } else {
      Instruction* copy = cast<Instruction>(value)->clone();
      copy->setDebugLoc({});
      for (Use& operand : copy->operands()) operand.set(replay(builder, operand, space, known));
      result = builder.Insert(copy);
    }
    return known[value] = result;
  }

  // The value and its cell, which holds its bits with zeros above. Unless it is a source, that takes a region.
  Values in_cell(Builder& builder, Value* value) {
    Value* bits = value;
    while (isa<BitCastInst, ZExtInst>(bits) && is_late(bits)) bits = cast<Instruction>(bits)->getOperand(0);
    if (const auto found = sources_.find(bits); found != sources_.end() && found->second.has_zeros_above) {
      const Source& source = found->second;
      return {value, builder.CreateSelect(builder.CreateIsNull(source.cell), source.cell,
                                          builder.CreateAdd(source.cell, builder.getInt64(source.offset)))};
    }
    return emit_choice(
        builder, has_cell(builder, value), [&] { return compute_on_device(builder, value); },
        [&] { return Values{value, builder.getInt64(0)}; });
  }

  // As a reduction of one iteration, which needs no merging.
  Values compute_on_device(Builder& builder, Value* value) {
    Type* index = builder.getInt64Ty();
    Type* pointer = builder.getPtrTy();
    const Closure body = write_closure(builder, "late", {index, index, index, pointer}, [&](const Values& parameters) {
      builder.CreateStore(as_word(builder, value), parameters.back());
    });
    const Closure merge = write_closure(builder, "merge", {pointer, pointer, value->getType()}, [](const Values&) {});
    Region::describe(*body.function, {RegionKind::Custom, 1, 8, Align(8), ""});
    Value* total = emit_local(builder, index);
    builder.CreateStore(builder.getInt64(0), total);
    Value* one = builder.getInt64(1);
    Value* cell = cell_of(call_region(builder, *body.function, merge.function, total, {one, one, one}, body.captures));
    return {from_word(builder, builder.CreateLoad(index, total), value->getType()), cell};
  }

  void join(PHINode& phi, unsigned way) {
    auto& cell = *cast<PHINode>(sources_.at(&phi).cell);
    // A switch may have come this way already, by another case.
    if (!isa<Constant>(cell.getIncomingValue(way))) return;
    Values given;
    emit_before(*phi.getIncomingBlock(way)->getTerminator(),
                [&](Builder& builder) { given = in_cell(builder, phi.getIncomingValue(way)); });
    phi.setIncomingValueForBlock(phi.getIncomingBlock(way), given[0]);
    cell.setIncomingValueForBlock(phi.getIncomingBlock(way), given[1]);
  }

  void give_result(StoreInst& store) {
    emit_before(store, [&](Builder& builder) {
      const Values given = in_cell(builder, store.getValueOperand());
      const std::uint64_t slot = offset_in(*entry_.getArg(2), store.getPointerOperand()).value_or(0) / 8;
      call_back(builder, edf::Callback::Result, builder.getVoidTy(),
                {entry_.getArg(0), builder.getInt64(slot), given[1]});
      store.setOperand(0, given[0]);
    });
  }

  void store_on_device(StoreInst& store) {
    emit_in_place_of(
        store, store, [&](Builder& builder) { return has_cell(builder, store.getValueOperand()); },
        [&](Builder& builder) {
          emit_parallel_for(builder, builder.getInt64(1),
                            [&](Value*) { builder.Insert(store.clone())->setDebugLoc({}); });
        });
  }

  void require_on_device(BranchInst& branch) {
    const bool fails_if = only_failure_of(*branch.getSuccessor(0)) != nullptr;
    const CallInst* failure = only_failure_of(*branch.getSuccessor(fails_if ? 0 : 1));
    Value* condition = branch.getCondition();
    emit_before(branch, [&](Builder& builder) {
      Value* is_unknown = has_cell(builder, condition);
      emit_if(builder, is_unknown, [&] {
        emit_parallel_for(builder, builder.getInt64(1), [&](Value*) {
          emit_if(builder, builder.CreateICmpEQ(condition, builder.getInt1(fails_if)),
                  [&] { builder.Insert(failure->clone())->setDebugLoc({}); });
        });
      });
      branch.setCondition(builder.CreateSelect(is_unknown, builder.getInt1(!fails_if), condition));
    });
  }

  void rewrite(const Action& action) {
    Use& use = *action.use;
    auto& user = *cast<Instruction>(use.getUser());
    switch (action.kind) {
      case LateUse::Joins: return join(cast<PHINode>(user), use.getOperandNo());
      case LateUse::Returns: return give_result(cast<StoreInst>(user));
      case LateUse::Stores: return store_on_device(cast<StoreInst>(user));
      case LateUse::Requires: return require_on_device(cast<BranchInst>(user));
      case LateUse::Assumes:
        return use.set(use->getType()->isIntegerTy(1) ? ConstantInt::getTrue(use->getType())
                                                      : Constant::getNullValue(use->getType()));
      case LateUse::Waits:
        return emit_before(*action.place_to_wait, [&](Builder& builder) {
          DenseMap<Value*, Value*> known;
          use.set(replay(builder, use, 0, known));
        });
      case LateUse::Computes:
      case LateUse::Captures:
      case LateUse::Steers: return;
    }
  }

  void write_prologue(const Region& region) {
    Deferral& deferral = found_.regions[&region.call()];
    Values values;
    for (const auto& [number, capture] : enumerate(region.captures())) {
      if (!is_late(capture)) continue;
      deferral.captures.push_back(static_cast<unsigned>(number));
      values.push_back(capture);
    }
    if (values.empty()) return;
    Builder builder(&region.call());
    deferral.replace = write_closure(builder, "late", SmallVector<Type*>(values.size(), builder.getPtrTy()),
                                     [&](const Values& places) {
                                       emit_if(builder, has_cell(builder, values), [&] {
                                         DenseMap<Value*, Value*> known;
                                         for (const auto& [value, place] : zip(values, places))
                                           builder.CreateStore(replay(builder, value, global_space, known), place);
                                       });
                                     });
  }

  Function& entry_;
  SetVector<Instruction*> late_;
  DenseMap<Value*, Source> sources_;
  std::vector<Action> actions_;
  LateValues found_;
};

}  // namespace

LateValues defer_late_values(Function& entry, const edf::Signature& signature, Optimizer& optimizer) {
  for (const Region& region : Region::in(entry))
    if (can_merge_on_device(region)) expose_total(region);
  split_fused_products(entry);
  optimizer.run(entry, "sroa,instsimplify,loop-simplify");
  return Deferrer(entry).defer(signature.parameters);
}

}  // namespace vcc::compiler::gpu
