#include "compiler/transform/specialise.hpp"

#include <llvm/IR/ConstantRange.h>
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

// What `index predicate bound` is in every iteration, if that follows from the index's own count.
std::optional<bool> outcome(const Region& region, const Argument& index, CmpInst::Predicate predicate,
                            const Value* bound) {
  const Value* count = region.count(index.getArgNo());
  if (const auto* constant = dyn_cast<ConstantInt>(bound)) {
    const auto* known = dyn_cast<ConstantInt>(count);
    const ConstantRange indices(
        APInt(64, 0), known != nullptr && known->getSExtValue() > 0 ? known->getValue() : APInt::getSignedMaxValue(64));
    if (indices.icmp(predicate, constant->getValue())) return true;
    if (indices.icmp(CmpInst::getInversePredicate(predicate), constant->getValue())) return false;
  } else if (is_capture(bound) && region.operand_for(*cast<Argument>(bound)) == count) {
    return ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate) || predicate == CmpInst::ICMP_NE;
  }
  return std::nullopt;
}

// Such as the test in `at`, which would keep a nest from collapsing.
void drop_index_tests(const Region& region) {
  for (const Argument& index : make_range(region.body().arg_begin(), region.body().arg_begin() + region_axes)) {
    for (const Use& use : index.uses()) {
      auto* test = dyn_cast<ICmpInst>(use.getUser());
      if (test == nullptr) continue;
      const bool is_first = use.getOperandNo() == 0;
      if (const std::optional<bool> holds =
              outcome(region, index, is_first ? test->getPredicate() : test->getSwappedPredicate(),
                      test->getOperand(is_first ? 1 : 0)))
        test->replaceAllUsesWith(ConstantInt::getBool(test->getType(), *holds));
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
    if (tensor.is_span) continue;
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
    drop_index_tests(region);
    simplify_kernel(region.body(), optimizer);
    if (region.is_reduction()) optimizer.simplify(region.merge());
    drop_unused_captures(region);
  }
}

}  // namespace vcc::compiler
