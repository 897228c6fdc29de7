#include "compiler/transform/sum_steps.hpp"

#include "compiler/transform/replay.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Of the positions of a ragged loop, for the work on padding to stay near that on terms.
constexpr std::uint64_t least_filled_share = 4;

}  // namespace

SumSteps::SumSteps(Builder& builder, const Region& region, Sum& sum, Value* has_iterations)
    : is_dense(builder.getTrue()) {
  Replayer replayer(builder, sum, {}, region.captures());
  for (const CountedLoop* loop : sum.loops())
    positions[loop] = loop->ragged_axis ? find_hull(builder, region, sum, *loop, has_iterations)
                                        : Span{builder.getInt64(0), replayer.value(loop->trips)};
  count = count_steps(builder, sum.parts);
}

Span SumSteps::find_hull(Builder& builder, const Region& region, Sum& sum, const CountedLoop& loop,
                         Value* has_iterations) {
  Type* index = builder.getInt64Ty();
  const auto variable = [&](std::int64_t value) {
    Value* local = emit_local(builder, index);
    builder.CreateStore(ConstantInt::getSigned(index, value), local);
    return local;
  };
  const auto update = [&](Value* local, Intrinsic::ID operation, Value* value, Value* condition) {
    Value* old = builder.CreateLoad(index, local);
    builder.CreateStore(builder.CreateSelect(condition, builder.CreateBinaryIntrinsic(operation, old, value), old),
                        local);
  };
  // So an end that saturates is too far from the beginning.
  Value* begin = variable(INT64_MAX / 2);
  Value* end = variable(INT64_MIN / 2);
  Value* filled = variable(0);
  Value* indices = builder.CreateSelect(has_iterations, region.count(*loop.ragged_axis), builder.getInt64(0));
  emit_for(builder, builder.getInt64(0), indices, 1, [&](Value* at) {
    PerAxis<Value*> known{};
    known[*loop.ragged_axis] = at;
    Replayer replayer(builder, sum, known, region.captures());
    Value* first = replayer.value(loop.first);
    Value* trips = replayer.value(loop.trips);
    Value* runs = builder.CreateIsNotNull(trips);
    update(begin, Intrinsic::smin, first, runs);
    update(end, Intrinsic::smax, builder.CreateBinaryIntrinsic(Intrinsic::sadd_sat, first, trips), runs);
    update(filled, Intrinsic::sadd_sat, trips, runs);
  });
  const Span hull{builder.CreateLoad(index, begin), builder.CreateLoad(index, end)};
  Value* area = builder.CreateMul(builder.CreateSub(hull.end, hull.begin), indices);
  Value* least = builder.CreateSDiv(area, builder.getInt64(least_filled_share));
  is_dense = builder.CreateAnd(builder.CreateICmpSGE(builder.CreateLoad(index, filled), least), is_dense);
  return hull;
}

Value* SumSteps::count_steps(Builder& builder, ArrayRef<SumPart> parts) const {
  const auto limited = [&](Value* number) {
    return emit_max(builder, emit_min(builder, number, builder.getInt64(most)), builder.getInt64(0));
  };
  Value* all = builder.getInt64(0);
  for (const SumPart& part : parts) {
    Value* steps = builder.getInt64(1);
    if (part.loop != nullptr) {
      const auto [begin, end] = positions.at(part.loop);
      Value* trips = limited(builder.CreateBinaryIntrinsic(Intrinsic::ssub_sat, end, begin));
      steps = builder.CreateMul(trips, count_steps(builder, part.parts));
    }
    all = builder.CreateAdd(all, steps);
  }
  return limited(all);
}

}  // namespace vcc::compiler
