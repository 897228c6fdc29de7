#include "compiler/transform/private_tables.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <map>
#include <set>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Which of the top-level region's captures `base` is, if each region between only passes it on.
std::optional<unsigned> top_level_capture(Value* base, const Region& top) {
  while (is_capture(base)) {
    auto* parameter = cast<Argument>(base);
    if (parameter->getParent() == &top.body()) return capture_number(parameter);
    base = region_of(*parameter->getParent())->operand_for(*parameter);
  }
  return std::nullopt;
}

bool can_be_deferred(const Instruction& instruction) {
  const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
  return atomic != nullptr && atomic->use_empty() && atomic->getOrdering() == AtomicOrdering::Monotonic &&
         identity_of(atomic->getOperation(), atomic->getType()) != nullptr;
}

// The captures whose cells are touched in a second way, which a deferred update would overtake.
std::set<unsigned> touched_otherwise(ArrayRef<Function*> bodies, const Region& top) {
  std::set<unsigned> captures;
  std::map<unsigned, AtomicRMWInst::BinOp> operations;
  for (Function* body : bodies) {
    for (Instruction& instruction : instructions(*body)) {
      if (!instruction.mayReadOrWriteMemory() || callee_name(instruction) == region_name) continue;
      for (Value* operand : instruction.operands()) {
        const auto capture =
            operand->getType()->isPointerTy() ? top_level_capture(getUnderlyingObject(operand, 0), top) : std::nullopt;
        if (!capture) continue;
        const auto operation =
            can_be_deferred(instruction) ? cast<AtomicRMWInst>(instruction).getOperation() : AtomicRMWInst::BAD_BINOP;
        if (operations.try_emplace(*capture, operation).first->second != operation) captures.insert(*capture);
      }
    }
  }
  return captures;
}

struct Update {
  AtomicRMWInst* atomic;
  Value* base;
  std::size_t table;
  bool always_inside;
};

void redirect(const Update& update, std::uint64_t table_bytes) {
  AtomicRMWInst* atomic = update.atomic;
  Builder builder(atomic);
  auto* table = cast<Function>(
      atomic->getModule()->getOrInsertFunction(table_name, builder.getPtrTy(), builder.getInt32Ty()).getCallee());
  make_pure(*table);
  Value* offset = builder.CreatePtrDiff(builder.getInt8Ty(), atomic->getPointerOperand(), update.base);
  if (!update.always_inside) {
    Instruction* inside = nullptr;
    Instruction* outside = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpULT(offset, builder.getInt64(table_bytes)), atomic->getIterator(),
                                  &inside, &outside, MDBuilder(atomic->getContext()).createLikelyBranchWeights());
    atomic->moveBefore(outside->getIterator());
    builder.SetInsertPoint(inside);
    builder.SetCurrentDebugLocation(atomic->getDebugLoc());
  }
  // It stays an atomic for now, since the lanes of one vector may still meet in a cell.
  Value* cell = builder.CreatePtrAdd(
      builder.CreateCall(table, builder.getInt32(static_cast<std::uint32_t>(update.table))), offset);
  builder.CreateAtomicRMW(atomic->getOperation(), cell, atomic->getValOperand(), atomic->getAlign(),
                          AtomicOrdering::Monotonic, SyncScope::SingleThread);
  if (update.always_inside) atomic->eraseFromParent();
}

}  // namespace

Constant* identity_of(AtomicRMWInst::BinOp operation, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::UMax: return Constant::getNullValue(type);
    case AtomicRMWInst::UMin: return Constant::getAllOnesValue(type);
    case AtomicRMWInst::Max: return ConstantInt::get(type, APInt::getSignedMinValue(bits));
    case AtomicRMWInst::Min: return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
    case AtomicRMWInst::FAdd: return ConstantFP::getNegativeZero(type);
    case AtomicRMWInst::FMax:
    case AtomicRMWInst::FMin: return ConstantFP::getQNaN(type);
    default: return nullptr;
  }
}

void merge_cell(Builder& builder, const PrivateTable& table, Value* tensor, Value* position, Value* value) {
  Type* bits = builder.getIntNTy(table.element->getScalarSizeInBits());
  Value* touched = builder.CreateICmpNE(builder.CreateBitCast(value, bits),
                                        builder.CreateBitCast(identity_of(table.operation, table.element), bits));
  emit_if(builder, touched, [&] {
    builder.CreateAtomicRMW(table.operation, builder.CreateGEP(table.element, tensor, position), value, MaybeAlign(),
                            AtomicOrdering::Monotonic);
  });
}

std::vector<PrivateTable> privatise_atomics(const Region& region, const TableLimits& limits) {
  const std::size_t most_tables = limits.tables;
  const std::uint64_t most_cells = limits.cells;
  SmallVector<Function*> bodies{&region.body()};
  for (const Region& inner : all_regions(region.body())) bodies.push_back(&inner.body());

  const std::set<unsigned> excluded = touched_otherwise(bodies, region);
  std::vector<PrivateTable> tables;
  std::vector<Update> updates;
  for (Function* body : bodies) {
    Analyses analyses(*body);
    for (Instruction& instruction : instructions(*body)) {
      if (!can_be_deferred(instruction)) continue;
      auto* atomic = cast<AtomicRMWInst>(&instruction);
      Value* base = getUnderlyingObject(atomic->getPointerOperand(), 0);
      const auto capture = top_level_capture(base, region);
      if (!capture || excluded.contains(*capture)) continue;
      auto table = find_if(tables, [&](const PrivateTable& known) {
        return known.capture == *capture && known.operation == atomic->getOperation() &&
               known.element == atomic->getType();
      });
      if (table == tables.end() && tables.size() == most_tables) continue;
      if (table == tables.end()) table = tables.insert(table, {*capture, atomic->getOperation(), atomic->getType(), 0});

      ScalarEvolution& evolution = analyses.evolution;
      const SCEV* offset =
          evolution.getMinusSCEV(evolution.getSCEV(atomic->getPointerOperand()), evolution.getSCEV(base));
      const std::uint64_t last_cell =
          (isa<SCEVCouldNotCompute>(offset) ? UINT64_MAX : evolution.getUnsignedRangeMax(offset).getLimitedValue()) /
          (atomic->getType()->getScalarSizeInBits() / 8);
      table->cells = std::max(table->cells, std::min(last_cell, most_cells - 1) + 1);
      updates.push_back({atomic, base, static_cast<std::size_t>(table - tables.begin()), last_cell < most_cells});
    }
  }
  for (const Update& update : updates)
    redirect(update, most_cells * update.atomic->getType()->getScalarSizeInBits() / 8);
  return tables;
}

std::vector<PrivateTable> privatise_atomics(const Region& region, Function& body, const TableLimits& limits) {
  // The tensors are found through a region's call.
  const unique_value call(region.call().clone());
  cast<CallInst>(*call).setArgOperand(0, &body);
  return privatise_atomics(Region(cast<CallInst>(call.get())), limits);
}

Box with_private_tables(const Region& region, const Box& inner, ArrayRef<PrivateTable> tables) {
  if (tables.empty()) return inner;
  Builder builder(region.call().getContext());
  const BoxFrame frame(builder, region);
  Box box = inner;
  box.function = frame.function;

  SmallVector<Value*> storage;
  const auto for_each_cell = [&](std::size_t number, function_ref<void(Value * position, Value * cell)> visit) {
    emit_for(builder, builder.getInt64(0), builder.getInt64(tables[number].cells), 1, [&](Value* position) {
      visit(position, builder.CreateGEP(tables[number].element, storage[number], position));
    });
  };
  for (const auto& [number, table] : enumerate(tables)) {
    storage.push_back(emit_local(builder, ArrayType::get(table.element, table.cells), Align(64)));
    for_each_cell(number,
                  [&](Value*, Value* cell) { builder.CreateStore(identity_of(table.operation, table.element), cell); });
  }
  call_box(builder, inner, frame);
  for (const auto& [number, table] : enumerate(tables)) {
    for_each_cell(number, [&](Value* position, Value* cell) {
      merge_cell(builder, table, frame.captures[table.capture], position, builder.CreateLoad(table.element, cell));
    });
  }
  builder.CreateRetVoid();

  inline_calls(*box.function);
  for (Instruction& instruction : make_early_inc_range(instructions(*box.function))) {
    if (auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
        atomic != nullptr && atomic->getSyncScopeID() == SyncScope::SingleThread) {
      lowerAtomicRMWInst(atomic);
    } else if (callee_name(instruction) == table_name) {
      instruction.replaceAllUsesWith(storage[cast<ConstantInt>(instruction.getOperand(0))->getZExtValue()]);
      instruction.eraseFromParent();
    }
  }
  return box;
}

}  // namespace vcc::compiler
