#include "compiler/cpu/square_box.hpp"

#include "compiler/cpu/lane_box.hpp"

namespace vcc::compiler {

using namespace llvm;

Box square_box(const Region& region, const LaneBody& body, const Schedule& schedule) {
  Builder builder(region.call().getContext());
  const BoxFrame frame(builder, region);
  Function* wide = widen(*body.steady, body.grid(schedule.interleave), widen_options(schedule, *body.machine));
  const PerAxis<unsigned> order{region_axes - schedule.row_axis - schedule.axis, schedule.row_axis, schedule.axis};
  const PerAxis<std::int64_t> steps{1, schedule.square, schedule.width() / schedule.square};

  SmallVector<Value*> arguments(region_axes);
  arguments.push_back(frame.total);
  arguments.append(frame.captures);
  arguments.append({frame.end[schedule.row_axis], frame.end[schedule.axis]});
  const auto along = [&](unsigned depth, function_ref<void()> inside) {
    emit_for(builder, frame.begin[order[depth]], frame.end[order[depth]], steps[depth], [&](Value* index) {
      arguments[order[depth]] = index;
      inside();
    });
  };
  along(0, [&] { along(1, [&] { along(2, [&] { builder.CreateCall(wide, arguments); }); }); });
  builder.CreateRetVoid();
  return {frame.function, order};
}

}  // namespace vcc::compiler
