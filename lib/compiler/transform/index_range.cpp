#include "compiler/transform/index_range.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/analyses.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned most_bits = 120;
constexpr std::int64_t steepest_slope = std::int64_t{1} << 40;

// Indices from here on count as edge, which lets the solving finish in 64 bits.
constexpr std::int64_t farthest = std::int64_t{1} << 62;

SmallVector<Value*> all_but(Function& function, unsigned axis) {
  SmallVector<Value*> arguments = parameters_of(function);
  arguments[axis] = nullptr;
  return arguments;
}

}  // namespace

IndexRange::IndexRange(Builder& builder, Function& body, Function& range, unsigned axis)
    : builder_(builder),
      hoister_(builder, all_but(range, axis)),
      begin_(builder.getInt64(0)),
      end_(builder.getInt64(farthest)) {
  record(body.getArg(axis), {1, constant(0), constant(0), 1});
  find_counters(body);
}

void IndexRange::find_counters(Function& body) {
  Analyses analyses(body);
  ScalarEvolution& evolution = analyses.evolution;
  SCEVExpander expander(evolution, "");
  Instruction* start_of_body = &*body.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    const SCEV* last_trip = evolution.getSymbolicMaxBackedgeTakenCount(loop);
    const auto is_local = [](const SCEV* part) {
      return isa<SCEVAddRecExpr>(part) ||
             (isa<SCEVUnknown>(part) && isa<Instruction>(cast<SCEVUnknown>(part)->getValue()));
    };
    if (isa<SCEVCouldNotCompute>(last_trip) || SCEVExprContains(last_trip, is_local) ||
        !expander.isSafeToExpand(last_trip) || loop->getLoopPredecessor() == nullptr)
      continue;
    for (PHINode& phi : loop->getHeader()->phis()) {
      const auto* steps = phi.getType()->isIntegerTy() ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi)) : nullptr;
      const auto* step = steps != nullptr && steps->getLoop() == loop
                             ? dyn_cast<SCEVConstant>(steps->getStepRecurrence(evolution))
                             : nullptr;
      if (step == nullptr || !step->getAPInt().isSignedIntN(32)) continue;
      counters_[&phi] = {&phi.getOperandUse(static_cast<unsigned>(phi.getBasicBlockIndex(loop->getLoopPredecessor()))),
                         step->getAPInt().getSExtValue(), expander.expandCodeFor(last_trip, nullptr, start_of_body)};
    }
  }
}

Value* IndexRange::constant(std::int64_t value) const { return ConstantInt::getSigned(builder_.getInt128Ty(), value); }

Value* IndexRange::widen(Value* value, bool is_signed) {
  if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() > 64) return nullptr;
  Value* hoisted = hoister_.hoist(value);
  return hoisted != nullptr ? builder_.CreateIntCast(hoisted, builder_.getInt128Ty(), is_signed) : nullptr;
}

std::optional<LinearForm> IndexRange::of(Value* value) {
  if (const auto [known, added] = forms_.try_emplace(value); !added) return known->second;
  const auto form = derive(value);
  return forms_[value] = form;
}

std::optional<LinearForm> IndexRange::derive(Value* value) {
  if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() > 64) return std::nullopt;
  if (Value* fixed = widen(value, true)) {
    const auto* known = dyn_cast<ConstantInt>(value);
    return LinearForm{
        0, fixed, fixed,
        known != nullptr ? known->getValue().getSignificantBits() : value->getType()->getIntegerBitWidth()};
  }
  if (const auto counter = counters_.find(value); counter != counters_.end()) {
    const auto [start, step, last_trip] = counter->second;
    Value* trips = widen(last_trip, false);
    if (trips == nullptr) return std::nullopt;
    return sum(of(start->get()), scaled(LinearForm{0, constant(0), trips, 65}, step));
  }

  const auto* instruction = dyn_cast<Instruction>(value);
  const std::optional<LinearSum> linear = instruction != nullptr ? as_linear(*instruction) : std::nullopt;
  if (!linear) return std::nullopt;
  std::optional<LinearForm> form = scaled(of(linear->terms.front().value), linear->terms.front().factor);
  for (const auto& [term, factor] : drop_begin(linear->terms)) form = sum(form, scaled(of(term), factor));
  return linear->constant == 0 ? form : sum(form, of(ConstantInt::getSigned(value->getType(), linear->constant)));
}

std::optional<LinearForm> IndexRange::scaled(std::optional<LinearForm> form, std::int64_t factor) {
  if (factor == 1) return form;
  std::int64_t slope = 0;
  if (!form || factor < -steepest_slope || factor > steepest_slope ||
      __builtin_mul_overflow(form->slope, factor, &slope))
    return std::nullopt;
  const unsigned bits =
      form->bits + static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(std::abs(factor))));
  if (slope < -steepest_slope || slope > steepest_slope || bits > most_bits) return std::nullopt;
  if (factor < 0) std::swap(form->low, form->high);
  return LinearForm{slope, builder_.CreateMul(form->low, constant(factor)),
                    builder_.CreateMul(form->high, constant(factor)), bits};
}

std::optional<LinearForm> IndexRange::sum(std::optional<LinearForm> left, std::optional<LinearForm> right) {
  if (!left || !right) return std::nullopt;
  const unsigned bits = std::max(left->bits, right->bits) + 1;
  if (bits > most_bits || std::abs(left->slope + right->slope) > steepest_slope) return std::nullopt;
  return LinearForm{left->slope + right->slope, builder_.CreateAdd(left->low, right->low),
                    builder_.CreateAdd(left->high, right->high), bits};
}

// floor(amount / by), kept between -farthest and farthest. That may make a range smaller, and never larger.
Value* IndexRange::divide_down(Value* amount, std::int64_t by) {
  const auto power = static_cast<unsigned>(std::countr_zero(static_cast<std::uint64_t>(by)));
  amount = builder_.CreateAShr(amount, power);
  by >>= power;
  Value* hopeless = builder_.CreateICmpSLT(amount, constant(-farthest));
  amount = builder_.CreateTrunc(emit_min(builder_, amount, constant(farthest)), builder_.getInt64Ty());
  if (by != 1) {
    Value* lowered = builder_.CreateSub(amount, builder_.getInt64(static_cast<std::uint64_t>(by - 1)));
    amount = builder_.CreateSDiv(builder_.CreateSelect(builder_.CreateIsNeg(amount), lowered, amount),
                                 builder_.getInt64(static_cast<std::uint64_t>(by)));
  }
  return builder_.CreateSelect(hopeless, ConstantInt::getSigned(builder_.getInt64Ty(), -farthest), amount);
}

void IndexRange::confine(const LinearForm& form, Type* type, Value* low, Value* high) {
  Value* lowest = constant(minIntN(type->getIntegerBitWidth()));
  Value* highest = constant(maxIntN(type->getIntegerBitWidth()));
  // How far slope * k may go each way.
  Value* room_below = builder_.CreateSub(form.low, low != nullptr ? emit_max(builder_, low, lowest) : lowest);
  Value* room_above = builder_.CreateSub(high != nullptr ? emit_min(builder_, high, highest) : highest, form.high);
  if (form.slope == 0) {
    Value* fits = builder_.CreateIsNotNeg(builder_.CreateOr(room_below, room_above));
    end_ = builder_.CreateSelect(fits, end_, builder_.getInt64(0));
    return;
  }
  if (form.slope < 0) std::swap(room_below, room_above);
  const std::int64_t steepness = std::abs(form.slope);
  begin_ = emit_max(builder_, begin_, builder_.CreateNeg(divide_down(room_below, steepness)));
  end_ = emit_min(builder_, end_, builder_.CreateAdd(divide_down(room_above, steepness), builder_.getInt64(1)));
}

}  // namespace vcc::compiler
