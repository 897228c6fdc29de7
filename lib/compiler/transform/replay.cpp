#include "compiler/transform/replay.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/ir/illegal.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Function& without_loops(const Region& region, Optimizer& optimizer,
                        function_ref<void(Function&, Analyses&)> replace_results) {
  Function& body = with_plain_loops(region, optimizer);
  {
    Analyses analyses(body);
    replace_results(body, analyses);
  }
  optimizer.run(body, "adce,simplifycfg,instsimplify,loop(counters,loop-deletion),adce,simplifycfg");
  optimizer.simplify(body);
  refuse_unless(!has_loops(body), "it needs its loops for more than its sum");
  return body;
}

}  // namespace

Replayer::Replayer(Builder& builder, Sum& sum, const PerAxis<Value*>& indices, ArrayRef<Value*> captures,
                   const ObjectBounds* bounds)
    : builder_(builder), sum_(sum), bounds_(bounds), requirement_(builder.getTrue()) {
  for (const auto& [axis, index] : enumerate(indices)) {
    unknown_[axis] = index == nullptr;
    values_[sum.body().getArg(static_cast<unsigned>(axis))] = index != nullptr ? index : builder.getInt64(0);
  }
  for (const auto& [parameter, capture] : zip_equal(parameters_of(sum.body(), Region::first_body_capture), captures))
    values_[parameter] = capture;
}

Replayer Replayer::at(const CountedLoop& loop, Value* position) const {
  Replayer inside = *this;
  inside.values_[loop.position] = position;
  return inside;
}

Value* Replayer::value(Value* formula) {
  if (Value* known = values_.lookup(formula)) return known;
  auto* original = dyn_cast<Instruction>(formula);
  if (original == nullptr) return formula;

  Instruction* copy = original->clone();
  for (Use& operand : copy->operands()) operand.set(value(operand));
  // The source may have computed it only under a condition that made these promises true.
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  copy->setDebugLoc({});
  Value* result = copy;
  Value* runs = needs_mask(*original) ? may_run(*original, *copy) : builder_.getTrue();
  if (runs == builder_.getTrue()) {
    builder_.Insert(copy);
  } else {
    result = emit_choice(
                 builder_, runs, [&] { return Values{builder_.Insert(copy)}; },
                 [&] { return Values{Constant::getNullValue(copy->getType())}; })
                 .front();
  }
  if (is_pure(*copy) && canCreatePoison(cast<Operator>(copy))) result = builder_.CreateFreeze(result);
  return values_[formula] = result;
}

Value* Replayer::may_run(const Instruction& original, const Instruction& copy) {
  Values guards = sum_.guards_of(original);
  const std::size_t count = guards.size();
  erase_if(guards, [&](Value* guard) { return (sum_.axes_of(guard) & unknown_).any(); });
  Value* runs = all(guards);
  if (guards.size() == count) return runs;

  const auto [begin, end] = bounds_->at(getUnderlyingObject(original.getOperand(0), 0));
  Value* offset = builder_.CreateSub(builder_.CreatePtrToInt(copy.getOperand(0), builder_.getInt64Ty()), begin);
  Value* places = builder_.CreateBinaryIntrinsic(Intrinsic::usub_sat, builder_.CreateSub(end, begin),
                                                 builder_.getInt64(access_size(original) - 1));
  return builder_.CreateAnd(builder_.CreateICmpULT(offset, places), runs);
}

Value* Replayer::all(ArrayRef<Value*> conditions) {
  Value* holds = requirement_;
  for (Value* condition : conditions)
    holds = holds == builder_.getTrue() ? value(condition) : builder_.CreateAnd(value(condition), holds);
  return holds;
}

Value* Replayer::product(ArrayRef<Value*> factors, bool is_negated) {
  Type* type = sum_.type();
  const bool is_whole = type->isIntegerTy();
  Value* result = nullptr;
  for (Value* factor : factors)
    result = result == nullptr
                 ? value(factor)
                 : builder_.CreateBinOp(is_whole ? Instruction::Mul : Instruction::FMul, result, value(factor));
  if (result == nullptr) result = is_whole ? ConstantInt::get(type, 1) : ConstantFP::get(type, 1);
  if (!is_negated) return result;
  return is_whole ? builder_.CreateNeg(result) : builder_.CreateFNeg(result);
}

Function& without_sum(const Region& region, Optimizer& optimizer) {
  return without_loops(region, optimizer, [](Function& body, Analyses& analyses) {
    const SumChain chain(body, analyses);
    Value* sum = Builder(chain.approach->getTerminator()).CreateLoad(chain.start->getType(), body.getArg(region_axes));
    for (Use* result : chain.results) result->set(sum);
  });
}

Function& without_terms(const Region& region, std::uint64_t distance, Optimizer& optimizer) {
  return without_loops(region, optimizer, [&](Function& body, Analyses& analyses) {
    std::vector<SumChain> chains;
    for (const unsigned number : seq(static_cast<unsigned>(carried_values(analyses).size())))
      chains.emplace_back(body, analyses, number);
    for (const auto& [number, chain] : enumerate(chains)) {
      Builder builder(chain.approach->getTerminator());
      Value* terms = builder.CreatePtrAdd(body.getArg(region_axes), builder.getInt64(number * distance));
      Value* sum = emit_add(builder, chain.start, builder.CreateLoad(chain.start->getType(), terms));
      for (Use* result : chain.results) result->set(sum);
    }
  });
}

Value* emit_add(Builder& builder, Value* left, Value* right) {
  return left->getType()->isIntOrIntVectorTy() ? builder.CreateAdd(left, right) : builder.CreateFAdd(left, right);
}

}  // namespace vcc::compiler
