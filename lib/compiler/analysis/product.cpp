#include "compiler/analysis/product.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/ir/illegal.hpp"

namespace vcc::compiler {

using namespace llvm;

Product::Product(const Region& region, Optimizer& optimizer) : sum(region, optimizer) {
  refuse_unless(!region.is_reduction() && region.traits().rank > 1, "it is no loop of several indices");
  Type* type = sum.type();
  refuse_unless(type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(32), "its sum is no float, double or int");
  assign_axes(region);
  read_side(rows);
  read_side(columns);

  // Padding adds zeros, which would change such a sum's sign.
  const auto* start = dyn_cast<ConstantFP>(sum.start);
  refuse_unless(!is_padded() || start == nullptr || !start->isNegativeZeroValue(), "its sum starts from -0");
}

// The axes of all the factors and conditions that depend on this one.
Axes Product::axes_beside(unsigned axis) {
  Axes all;
  for (const SumPart* term : sum.terms())
    for (Value* part : concat<Value* const>(term->factors, term->conditions))
      if (const Axes axes = sum.axes_of(part); axes[axis]) all |= axes;
  return all;
}

void Product::assign_axes(const Region& region) {
  columns.axis = region_axes - 1;
  columns.known = axes_beside(columns.axis);
  Axes of_factors;
  for (const SumPart* term : sum.terms())
    for (Value* factor : term->factors) of_factors |= sum.axes_of(factor);
  const Axes candidates = of_factors & ~columns.known;
  refuse_unless(of_factors[columns.axis] && candidates.any(), "the factors of its sum do not each miss an index");
  rows.axis = candidates[1] ? 1 : 0;
  rows.known = axes_beside(rows.axis);
  if (region.traits().rank < region_axes) return;

  const unsigned third = 1 - rows.axis;
  if (columns.known[third] && rows.known[third]) {
    batch = third;
  } else {
    ProductSide& side = columns.known[third] ? columns : rows;
    side.outer = third;
    side.known.set(third);
  }
}

void Product::read_side(ProductSide& side) {
  const DataLayout& layout = sum.body().getDataLayout();
  for (const SumPart* term : sum.terms()) {
    Values parts = factors_of(*term, side);
    if (sum.type()->isIntegerTy()) {
      const bool negates = term->is_negated && &side == &rows;
      const Value* only = parts.size() == 1 ? parts.front() : nullptr;
      const unsigned signed_bits = only != nullptr ? ComputeMaxSignificantBits(only, layout) + (negates ? 1 : 0) : 32;
      const unsigned unsigned_bits =
          only != nullptr && !negates ? computeKnownBits(only, layout).countMaxActiveBits() : 32;
      side.signed_bits = std::max(side.signed_bits, signed_bits);
      side.unsigned_bits = std::max(side.unsigned_bits, unsigned_bits);
    }
    const Values conditions = conditions_of(*term, side);
    side.is_padded |= !conditions.empty();
    parts.append(conditions);
    for (Instruction* risk : sum.risks_of(parts)) {
      if (all_of(sum.guards_of(*risk), [&](Value* guard) { return belongs(guard, side); })) continue;
      refuse_unless(isa<LoadInst>(risk), "it divides under a condition on another index");
      guessed_objects.insert(getUnderlyingObject(risk->getOperand(0), 0));
    }
  }
}

Values Product::factors_of(const SumPart& term, const ProductSide& side) {
  return filter_to_vector(term.factors, [&](Value* factor) { return belongs(factor, rows) == (&side == &rows); });
}

Values Product::conditions_of(const SumPart& term, const ProductSide& side) {
  return filter_to_vector(term.conditions, [&](Value* condition) { return belongs(condition, side); });
}

}  // namespace vcc::compiler
