#include "compiler/cpu/lane_step.hpp"

#include "compiler/cpu/lane_box.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/schedule/cpu_legality.hpp"
#include "compiler/transform/settle_rounding.hpp"
#include "compiler/transform/split_values.hpp"
#include "compiler/widen/prepare.hpp"
#include "compiler/widen/shuffles.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

SmallVector<Type*> step_parameters(Builder& builder) {
  SmallVector<Type*> types(region_axes, builder.getInt64Ty());
  types.push_back(builder.getPtrTy());
  return types;
}

}  // namespace

LaneStep::LaneStep(Builder& builder, const Shape& shape, const Planning& planning, Writer write) : shape_(shape) {
  const auto version = [&](bool is_edge) {
    const Closure scalar = write_closure(builder, "step", step_parameters(builder), [&](const Values& parameters) {
      write({parameters[0], parameters[1], parameters[2]}, parameters.back(),
            is_edge ? builder.CreateICmpSLT(parameters[shape.axis], shape.count) : builder.getTrue());
    });
    planning.optimizer.simplify(*scalar.function);
    return in_lanes(builder, scalar, false, planning);
  };
  whole_ = version(false);
  edge_ = version(true);
}

LaneStep::LaneStep(Builder& builder, const Shape& shape, const Planning& planning, const Closure& body)
    : shape_(shape), whole_(in_lanes(builder, body, false, planning)), edge_(in_lanes(builder, body, true, planning)) {}

Closure LaneStep::in_lanes(Builder& builder, const Closure& scalar, bool is_masked, const Planning& planning) const {
  const Machine& machine = planning.machine;
  split_small_values(*scalar.function, planning.optimizer);
  settle_rounding(*scalar.function, machine.has(Feature::FusedMultiplyAdd));
  Function* prepared = copy_of(*scalar.function);
  const bool can_widen = machine.has(Feature::LaneMoves) && shape_.lanes >= least_lanes(*prepared, machine) &&
                         is_legal([&] { prepare_for_lanes(*prepared, shape_.lanes, planning.optimizer); });

  return write_closure(builder, "steps", step_parameters(builder), [&](const Values& parameters) {
    Value* first = parameters[shape_.axis];
    Value* lanes = builder.getInt64(shape_.lanes);
    if (is_masked) lanes = builder.CreateSub(shape_.count, first);
    if (!can_widen) {
      emit_for(builder, builder.getInt64(0), lanes, 1, [&](Value* lane) {
        Values arguments = parameters;
        arguments[shape_.axis] = builder.CreateAdd(first, lane);
        arguments.back() = builder.CreateGEP(shape_.cell, arguments.back(), lane);
        scalar.call(builder, arguments);
      });
      return;
    }
    Grid grid{shape_.lanes, 1, 1, SmallVector<Step>(Region::first_body_capture)};
    grid.steps[shape_.axis].lane = 1;
    grid.steps[region_axes].lane = shape_.cell->getScalarSizeInBits() / 8;
    Closure wide{widen(*prepared, grid, widen_options({}, machine, is_masked ? Extra::Mask : Extra::None)),
                 scalar.captures};
    if (is_masked) wide.captures.push_back(first_lanes(builder, shape_.lanes, lanes));
    wide.call(builder, parameters);
  });
}

void LaneStep::call(Builder& builder, const PerAxis<Value*>& indices, Value* cells) const {
  const Values arguments{indices[0], indices[1], indices[2], cells};
  emit_if(
      builder,
      builder.CreateICmpSGE(builder.CreateSub(shape_.count, indices[shape_.axis]), builder.getInt64(shape_.lanes)),
      [&] { whole_.call(builder, arguments); }, [&] { edge_.call(builder, arguments); });
}

void LaneStep::call_along(Builder& builder, PerAxis<Value*> indices, Value* begin, Value* end, Value* cells) const {
  const auto call_at = [&](const Closure& step, Value* index) {
    indices[shape_.axis] = index;
    step.call(builder, {indices[0], indices[1], indices[2],
                        builder.CreateGEP(shape_.cell, cells, builder.CreateSub(index, begin))});
  };
  Value* rest = whole_steps_end(builder, {begin, end}, shape_.lanes);
  emit_for(builder, begin, rest, shape_.lanes, [&](Value* index) { call_at(whole_, index); });
  emit_if(builder, builder.CreateICmpSLT(rest, end), [&] { call_at(edge_, rest); });
}

}  // namespace vcc::compiler
