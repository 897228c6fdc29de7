#include "compiler/cpu/emit.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include "compiler/cpu/lane_box.hpp"
#include "compiler/cpu/square_box.hpp"
#include "compiler/cpu/tasks.hpp"
#include "compiler/cpu/tile_box.hpp"
#include "compiler/schedule/cpu_body.hpp"
#include "compiler/transform/small_tensors.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Box emit_box(const Region& region, const Schedule& schedule, const Planning& planning);

void emit_inner_regions(Function& body, ArrayRef<Schedule> schedules, const Planning& planning) {
  for (const auto& [inner, schedule] : zip_equal(Region::in(body), schedules))
    run_in_place(inner, emit_box(inner, schedule, planning));
}

Box emit_serial(const Region& region, const Schedule& schedule, const Planning& planning) {
  Function* jammed = schedule.jam > 1 ? &jammed_body(region, schedule.jam, planning.optimizer) : nullptr;
  if (jammed != nullptr) emit_inner_regions(*jammed, schedule.jammed, planning);
  emit_inner_regions(region.body(), schedule.inner, planning);
  strip_mine_loops(region.body(), planning.optimizer);
  return serial_box(region, region.body(), jammed != nullptr ? schedule.jam : schedule.unroll, jammed);
}

Box emit_lanes(const Region& region, const Schedule& schedule, const Planning& planning) {
  const LaneBody body = lane_body(region, schedule, planning);
  Box box = schedule.square != 0 ? square_box(region, body, schedule) : lane_box(region, body, schedule);
  if (schedule.form == Form::Tile) box = tile_box(region, body, schedule, box);
  if (schedule.narrow_block != 0) {
    PerAxis<std::int64_t> sides{};
    sides[schedule.axis] = sides[schedule.row_axis] = schedule.narrow_block;
    box = unless_narrow(region, box, schedule.axis, schedule.width(),
                        in_blocks(region, serial_box(region, *body.scalar.whole), sides));
  }
  inline_calls(*box.function);
  forbid_loop_vectorizer(*box.function);
  return box;
}

// Lanes work on copies of the body, and a serial form changes it. So only the last alternative may be serial.
Box emit_box(const Region& region, const Schedule& schedule, const Planning& planning) {
  Box box = schedule.is_in_lanes() ? emit_lanes(region, schedule, planning) : emit_serial(region, schedule, planning);
  for (const Schedule& otherwise : schedule.otherwise)
    box = unless_narrow(region, box, schedule.row_axis, schedule.least_rows, emit_box(region, otherwise, planning));
  return in_blocks(region, box, schedule.block);
}

// Gives a second region, of `body`, which runs in place of the first unless these tensors are small.
Region unless_small(const Region& region, Function& body, const std::set<std::size_t>& tensors,
                    const edf::Signature& signature) {
  CallInst& call = region.call();
  Builder builder(&call);
  Value* are_small = builder.getTrue();
  for (const std::size_t tensor : tensors)
    are_small = builder.CreateAnd(emit_is_small(builder, signature.parameters.tensors.at(tensor)), are_small);
  Instruction* small = nullptr;
  Instruction* large = nullptr;
  SplitBlockAndInsertIfThenElse(are_small, &call, &small, &large);
  call.moveBefore(small->getIterator());
  auto* other = cast<CallInst>(Builder(large).Insert(call.clone()));
  other->setArgOperand(0, &body);
  return Region(other);
}

}  // namespace

SmallVector<Function*, 2> emit_cpu_region(const Region& region, const Schedule& schedule, const Planning& planning,
                                          const edf::Signature* signature, const Twine& task_name) {
  const std::vector<PrivateTable> tables = private_tables(region, schedule, planning.optimizer);
  const WorkBound work = likely_work(region.body());
  SmallVector<Function*, 2> tasks;
  const auto run = [&](const Region& each, const Box& inner, const Twine& name) {
    const Box box = with_private_tables(each, inner, tables);
    schedule.threads ? tasks.push_back(run_on_threads(each, box, schedule, work, name)) : run_in_place(each, box);
  };

  Function* scalar = copy_of(region.body());
  serialise_regions(*scalar);
  const Box box = emit_box(region, schedule, planning);
  // A gather from a tensor that is not small waits for memory, so scalar code loses little.
  if (const std::set<std::size_t> tensors = take_small_tensors(*scalar->getParent()); !tensors.empty()) {
    const Region large = unless_small(region, *scalar, tensors, *signature);
    const Box serial = serial_box(large, *scalar);
    inline_calls(*serial.function);
    forbid_loop_vectorizer(*serial.function);
    run(large, serial, task_name + ".large");
  }
  run(region, box, task_name);
  return tasks;
}

}  // namespace vcc::compiler
