#include "targets/gpu/addresses.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "passes/region.hpp"
#include "passes/sizes.hpp"

namespace vcc::targets::gpu {

using namespace llvm;

Value* written_address(Instruction& instruction) {
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return store->getPointerOperand();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction)) return instruction.getOperand(0);
  return nullptr;
}

SmallVector<Value*, 2> accessed_addresses(Instruction& instruction) {
  if (isa<MemTransferInst>(instruction)) return {instruction.getOperand(0), instruction.getOperand(1)};
  if (isa<LoadInst>(instruction)) return {instruction.getOperand(0)};
  if (Value* address = written_address(instruction)) return {address};
  return {};
}

SmallVector<Value*> objects_of(Value* pointer) {
  SmallVector<const Value*> found;
  getUnderlyingObjects(pointer, found, nullptr, 0);
  SmallVector<Value*> objects;
  for (const Value* object : found)
    if (!isa<UndefValue, ConstantPointerNull>(object)) objects.push_back(const_cast<Value*>(object));
  return objects;
}

bool depends_on(const Value* value, const Value* source) {
  SmallSetVector<const Value*, 32> inputs;
  inputs.insert(value);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (const auto* instruction = dyn_cast<Instruction>(inputs[i])) inputs.insert_range(instruction->operand_values());
  return inputs.contains(source);
}

std::optional<std::int64_t> stride_along(passes::Analyses& analyses, Value* address, Argument& index) {
  ScalarEvolution& evolution = analyses.evolution;
  const SCEV* here = evolution.getSCEV(address);
  const bool is_opaque = SCEVExprContains(here, [&](const SCEV* part) {
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    return unknown != nullptr && unknown->getValue() != &index && depends_on(unknown->getValue(), &index);
  });
  if (is_opaque) return std::nullopt;
  ValueToSCEVMapTy next;
  next[&index] = evolution.getAddExpr(evolution.getSCEV(&index), evolution.getOne(index.getType()));
  const auto* step =
      dyn_cast<SCEVConstant>(evolution.getMinusSCEV(SCEVParameterRewriter::rewrite(here, evolution, next), here));
  return step != nullptr ? std::optional(step->getAPInt().getSExtValue()) : std::nullopt;
}

unsigned count_consecutive(Function& body) {
  passes::Analyses analyses(body);
  return static_cast<unsigned>(count_if(instructions(body), [&](Instruction& access) {
    return isa<LoadInst, StoreInst>(access) &&
           stride_along(analyses, getLoadStorePointerOperand(&access), *body.getArg(passes::region_axes - 1)) ==
               static_cast<std::int64_t>(passes::access_size(access));
  }));
}

}  // namespace vcc::targets::gpu
