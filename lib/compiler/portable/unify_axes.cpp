#include "compiler/portable/unify_axes.hpp"

#include <llvm/IR/MDBuilder.h>

#include <map>

#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

void unify_axes(Function& entry, const edf::Signature& signature) {
  std::map<std::string, std::size_t> first_slot_of_axis;
  std::map<std::size_t, std::size_t> first_slots;
  for (const edf::TensorUse& tensor : signature.parameters.tensors)
    for (std::size_t axis = 0; axis < tensor.axes.size(); ++axis)
      first_slots[tensor.extent_slot(axis)] =
          first_slot_of_axis.try_emplace(tensor.axes[axis].name, tensor.extent_slot(axis)).first->second;

  MDNode* sizes = MDBuilder(entry.getContext()).createRange(APInt(64, 0), APInt::getSignedMinValue(64));
  for_each_slot_load(entry, [&](LoadInst& load, std::size_t slot) {
    if (!first_slots.contains(slot)) return;
    IRBuilder<> builder(&load);
    load.setOperand(0, builder.CreateConstInBoundsGEP1_64(load.getType(), entry.getArg(1), first_slots[slot]));
    load.setMetadata(LLVMContext::MD_range, sizes);
  });
}

}  // namespace vcc::compiler
