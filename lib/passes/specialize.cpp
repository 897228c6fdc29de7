#include "passes/specialize.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include <map>

#include "passes/builtins.hpp"
#include "passes/optimizer.hpp"
#include "passes/region.hpp"

namespace vcc::passes {

using namespace llvm;

namespace {

// A wider stride gains nothing from being constant, and pinning it would shut out padded rows.
constexpr Index widest_pinned_stride = 16;

template <class Visit>
void for_each_slot_load(Function& entry, Visit visit) {
  for (Instruction& instruction : make_early_inc_range(instructions(entry)))
    if (const auto slot = argument_slot(instruction); slot && instruction.getType()->isIntegerTy(64))
      visit(cast<LoadInst>(instruction), *slot);
}

struct CaptureParameters {
  Argument* in_body;
  Argument* in_merge;

  CaptureParameters(const Region& region, unsigned capture)
      : in_body(region.body().getArg(Region::first_body_capture + capture)),
        in_merge(region.merge() != nullptr ? region.merge()->getArg(Region::first_merge_capture + capture) : nullptr) {}

  void replace(Value* for_body, Value* for_merge) const {
    in_body->replaceAllUsesWith(for_body);
    if (in_merge != nullptr) in_merge->replaceAllUsesWith(for_merge);
  }

  bool unused() const { return in_body->use_empty() && (in_merge == nullptr || in_merge->use_empty()); }
};

void pass_down_captures(const Region& region) {
  const SmallVector<Value*> captures = region.captures();
  for (unsigned capture = 0; capture < captures.size(); ++capture) {
    const auto first = static_cast<unsigned>(find(captures, captures[capture]) - captures.begin());
    if (isa<Constant>(captures[capture])) {
      CaptureParameters(region, capture).replace(captures[capture], captures[capture]);
    } else if (first != capture) {
      const CaptureParameters twin(region, first);
      CaptureParameters(region, capture).replace(twin.in_body, twin.in_merge);
    }
  }
}

void drop_unused_captures(const Region& region) {
  for (const auto& [capture, value] : enumerate(region.captures()))
    if (CaptureParameters(region, static_cast<unsigned>(capture)).unused())
      region.call().setArgOperand(Region::first_capture + static_cast<unsigned>(capture),
                                  Constant::getNullValue(value->getType()));
}

}  // namespace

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

std::vector<edf::Pin> dense_pins(const edf::Signature& signature) {
  std::vector<edf::Pin> pins;
  for (const edf::TensorUse& tensor : signature.parameters.tensors) {
    const layout::Form& form = *tensor.form;
    for (std::size_t digit = form.stride_count; form.regular && digit-- != 0;) {
      const detail::Quantity stride = form.digits[digit].stride;
      // A slice or at() leaves a tile as it is, but not the distance between tiles.
      const bool is_split = form.digits_of(form.digits[digit].axis) > 1;
      const bool lasts = is_split ? !form.is_highest(digit) : stride.factor <= widest_pinned_stride;
      if (stride.is_fixed() && stride.factor > 0 && (lasts || !tensor.is_view))
        pins.push_back({tensor.stride_slot(digit), stride.factor});
    }
  }
  return pins;
}

void pin_arguments(Function& entry, std::span<const edf::Pin> pins) {
  for_each_slot_load(entry, [&](LoadInst& load, std::size_t slot) {
    const auto pin = std::ranges::find(pins, slot, &edf::Pin::slot);
    if (pin == pins.end()) return;
    load.replaceAllUsesWith(ConstantInt::getSigned(load.getType(), pin->value));
    load.eraseFromParent();
  });
}

void simplify_kernel(Function& entry, Optimizer& optimizer) {
  optimizer.simplify(entry);
  for (const Region& region : Region::in(entry)) {
    pass_down_captures(region);
    simplify_kernel(region.body(), optimizer);
    if (region.merge() != nullptr) optimizer.simplify(*region.merge());
    drop_unused_captures(region);
  }
}

}  // namespace vcc::passes
