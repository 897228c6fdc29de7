#include "compiler/transform/specialise.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include <map>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/optimizer.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// A wider stride gains nothing from being constant, and a guard on it would shut out padded rows.
constexpr Index widest_guarded_stride = 16;

struct CaptureParameters {
  Argument* in_body;
  Argument* in_merge;

  CaptureParameters(const Region& region, unsigned capture)
      : in_body(region.body().getArg(Region::first_body_capture + capture)),
        in_merge(region.is_reduction() ? region.merge().getArg(Region::first_merge_capture + capture) : nullptr) {}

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

std::vector<edf::Guard> dense_guards(const edf::Signature& signature) {
  std::vector<edf::Guard> guards;
  for (const edf::TensorUse& tensor : signature.parameters.tensors) {
    const layout::Form& form = *tensor.form;
    for (std::size_t digit = form.stride_count; form.regular && digit-- != 0;) {
      const detail::Quantity stride = form.digits[digit].stride;
      // A slice or at() leaves a tile as it is, but not the distance between tiles.
      const bool is_split = form.digits_of(form.digits[digit].axis) > 1;
      const bool lasts = is_split ? !form.is_highest(digit) : stride.factor <= widest_guarded_stride;
      if (stride.is_fixed() && stride.factor > 0 && (lasts || !tensor.is_view))
        guards.push_back({tensor.stride_slot(digit), stride.factor});
    }
  }
  return guards;
}

void assume_guards(Function& entry, std::span<const edf::Guard> guards) {
  for_each_slot_load(entry, [&](LoadInst& load, std::size_t slot) {
    const auto guard = std::ranges::find(guards, slot, &edf::Guard::slot);
    if (guard == guards.end()) return;
    load.replaceAllUsesWith(ConstantInt::getSigned(load.getType(), guard->value));
    load.eraseFromParent();
  });
}

void simplify_kernel(Function& entry, Optimizer& optimizer) {
  optimizer.simplify(entry);
  for (const Region& region : Region::in(entry)) {
    pass_down_captures(region);
    simplify_kernel(region.body(), optimizer);
    if (region.is_reduction()) optimizer.simplify(region.merge());
    drop_unused_captures(region);
  }
}

}  // namespace vcc::compiler
