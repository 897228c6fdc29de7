#include "compiler/cpu/emit.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include "compiler/cpu/fused_stages.hpp"
#include "compiler/cpu/lane_box.hpp"
#include "compiler/cpu/product.hpp"
#include "compiler/cpu/square_box.hpp"
#include "compiler/cpu/sweep.hpp"
#include "compiler/cpu/tasks.hpp"
#include "compiler/cpu/tile_box.hpp"
#include "compiler/ir/loop_marks.hpp"
#include "compiler/schedule/cpu_body.hpp"
#include "compiler/transform/small_tensors.hpp"
#include "support/text.hpp"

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

// A region whose box is written, and whose call is still there.
class BoxedRegion {
 public:
  BoxedRegion(const Region& region, const Schedule& schedule, Emission emission)
      : region_(region),
        schedule_(schedule),
        emission_(std::move(emission)),
        tables_(private_tables(region, schedule, emission_.planning.optimizer)),
        work_(likely_work(region.body())),
        scalar_(copy_of(region.body())) {
    serialise_regions(*scalar_);
    box_ = emit_box(region, schedule, emission_.planning);
    small_tensors_ = take_small_tensors(*scalar_->getParent());
  }

  // So that its code is there once, for its own tasks and for another region's.
  CalledRegion shared() const {
    inline_calls(*box_.function);
    box_.function->setName(emission_.name + ".rows");
    box_.function->addFnAttr(Attribute::NoInline);
    return {region_, box_, small_tensors_};
  }

  void replace_call() const {
    // A gather from a tensor that is not small waits for memory, so scalar code loses little.
    if (!small_tensors_.empty()) {
      const Region large = unless_small(region_, *scalar_, small_tensors_, *emission_.signature);
      const Box serial = serial_box(large, *scalar_);
      inline_calls(*serial.function);
      forbid_loop_vectorizer(*serial.function);
      run(large, serial, emission_.name + ".large");
    }
    run(region_, box_, emission_.name);
  }

 private:
  void run(const Region& region, const Box& inner, const Twine& name) const {
    const Box box = with_private_tables(region, inner, tables_);
    schedule_.threads ? emission_.tasks.push_back(run_on_threads(region, box, schedule_, work_, name))
                      : run_in_place(region, box);
  }

  Region region_;
  const Schedule& schedule_;
  Emission emission_;
  std::vector<PrivateTable> tables_;
  WorkBound work_;
  Function* scalar_;
  Box box_;
  std::set<std::size_t> small_tensors_;
};

// The last of these regions runs the others in its tasks.
void emit_group(ArrayRef<Region> regions, ArrayRef<Schedule> schedules, ArrayRef<Emission> emissions) {
  const Region& last = regions.back();
  const Schedule& schedule = schedules.back();
  const bool is_pipeline = regions.size() > 1 && !schedule.takes_sum_apart();
  const Pipeline pipeline = Pipeline::ending_in(last, is_pipeline ? schedule.fuse : 0);
  assert((!is_pipeline || pipeline.stages.size() == regions.size()) && "planning found another pipeline");
  mark_regions(regions);
  SmallVector<Function*> bodies;
  if (is_pipeline)
    for (const Region& stage : regions) bodies.push_back(copy_of(stage.body()));

  // Writing a box may change its region's body, so that comes after all that reads it.
  std::vector<BoxedRegion> boxed;
  std::vector<CalledRegion> called;
  for (const auto& [region, own, emission] : drop_end(zip(regions, schedules, emissions)))
    called.push_back(boxed.emplace_back(region, own, emission).shared());
  if (schedule.form == Form::Product) emit_product(last, schedule, emissions.back());
  if (schedule.form == Form::Sweep)
    emit_sweep(last, schedule, called.empty() ? nullptr : called.data(), emissions.back());
  boxed.emplace_back(last, schedule.takes_sum_apart() ? schedule.otherwise.front() : schedule, emissions.back());
  if (is_pipeline) {
    called.push_back(boxed.back().shared());
    emit_fused_stages(pipeline, bodies, called, schedule, emissions.back());
  }
  for (const BoxedRegion& region : boxed) region.replace_call();
}

}  // namespace

SmallVector<Function*> emit_cpu_regions(ArrayRef<Region> regions, ArrayRef<Schedule> schedules,
                                        const Planning& planning, const edf::Signature* signature,
                                        const std::string& symbol) {
  SmallVector<Function*> tasks;
  std::vector<Emission> emissions;
  for (std::size_t number = 1; number <= regions.size(); ++number)
    emissions.push_back({planning, signature, cat(symbol, ".loop", number), tasks});
  // From the last, so that a group's analysis still finds the regions before it.
  for (std::size_t end = regions.size(); end != 0;) {
    const std::size_t count = schedules[end - 1].fuse + 1;
    end -= count;
    emit_group(regions.slice(end, count), schedules.slice(end, count), ArrayRef(emissions).slice(end, count));
  }
  return tasks;
}

}  // namespace vcc::compiler
