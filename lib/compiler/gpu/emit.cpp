#include "compiler/gpu/emit.hpp"

#include "compiler/analysis/costs.hpp"
#include "compiler/gpu/check_points.hpp"
#include "compiler/gpu/control.hpp"
#include "compiler/gpu/kernels.hpp"
#include "compiler/gpu/late_uses.hpp"
#include "compiler/gpu/packed_product.hpp"
#include "compiler/gpu/pieces.hpp"
#include "compiler/ir/callbacks.hpp"
#include "compiler/ir/loop_marks.hpp"
#include "compiler/schedule/gpu_legality.hpp"
#include "support/text.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

edf::GpuKernel emit_kernel(const KernelRequest& request) {
  switch (request.schedule.form) {
    case Form::GpuThreads: return emit_on_threads(request);
    case Form::GpuTeams: return emit_on_teams(request);
    case Form::GpuTile: return emit_on_tiles(request);
    case Form::GpuTranspose: return emit_on_transposes(request);
    default: throw std::logic_error("this is no schedule of a GPU's kernel");
  }
}

void describe_inner_loops(const Region& region, const WordRow& row, edf::GpuRegion& description) {
  if (const std::optional<unsigned> capture = team_sizing_capture(region))
    description.inner_word = static_cast<std::int32_t>(*row.word_of(*capture));
  for (const Region& inner : Region::in(region.body())) {
    const auto* constant = dyn_cast<ConstantInt>(inner.count(region_axes - 1));
    description.inner_count =
        std::max(description.inner_count, constant != nullptr ? constant->getSExtValue() : typical_team_trips);
  }
}

void merge_on_host(Builder& builder, const Region& region, const WordRow& row, Type* type, Value* partials) {
  const RegionTraits traits = region.traits();
  LoadInst* first = builder.CreateLoad(builder.getPtrTy(), partials);
  mark_as_host_address(*first);
  Value* count = builder.CreateLoad(builder.getInt64Ty(), builder.CreateStructGEP(type, partials, 1));
  Value* other = emit_local_bytes(builder, traits.total_size, traits.total_alignment);
  emit_for(builder, builder.getInt64(0), count, 1, [&](Value* position) {
    Value* place = builder.CreateGEP(ArrayType::get(builder.getInt64Ty(), row.total_words()), first, position);
    builder.CreateMemCpy(other, traits.total_alignment, place, Align(8), traits.total_size);
    call_merge(builder, region, region.total(), other, region.captures());
  });
}

void emit_launch(Builder& builder, const Region& region, const WordRow& row, std::size_t number) {
  Value* host = region.call().getFunction()->getArg(0);
  const auto launch = [&](edf::Callback callback, ArrayRef<Value*> more) {
    Values arguments{host, builder.getInt64(number), row.pack(builder)};
    append_range(arguments, more);
    abandon_if(builder, builder.CreateIsNotNull(call_back(builder, callback, builder.getInt32Ty(), arguments)));
  };
  if (can_merge_on_device(region)) {
    Value* cell = row.deferral().cell;
    return launch(edf::Callback::Reduce,
                  {region.total(), cell != nullptr ? cell : ConstantPointerNull::get(builder.getPtrTy())});
  }
  Type* type = StructType::get(builder.getPtrTy(), builder.getInt64Ty());
  Value* partials = emit_local(builder, type);
  launch(edf::Callback::Launch, partials);
  if (region.is_reduction()) merge_on_host(builder, region, row, type, partials);
}

void emit_region(const WordRow& row, const Schedule& schedule, const Planning& planning, edf::GpuImage& image) {
  const Region& region = row.region();
  const GpuBody body = gpu_body(region, planning.optimizer);
  const std::size_t number = image.regions.size();
  const auto request = [&](const Schedule& own) {
    return KernelRequest{body, row, own, planning.machine, planning.optimizer, cat("loop", number)};
  };
  edf::GpuRegion& description = image.regions.emplace_back();
  for (const Schedule* kernel : alternatives(schedule))
    if (kernel->form != Form::GpuProduct) description.kernels.push_back(emit_kernel(request(*kernel)));
  const bool has_one_result = alternatives(schedule).size() == 1 && schedule.block_threads == 1 &&
                              region.count(region_axes - 1) == Builder(region.call().getContext()).getInt64(1);
  if (can_merge_on_device(region) && !has_one_result) description.merge = emit_merge(request(schedule));
  description.words = row.words();
  description.total_words = row.total_words();
  description.can_fail = can_fail(region.body());
  describe_inner_loops(region, row, description);

  emit_before(region.call(), [&](Builder& builder) {
    Value* has_iterations = builder.getTrue();
    for (unsigned axis = 0; axis < region_axes; ++axis)
      has_iterations =
          builder.CreateAnd(builder.CreateICmpSGT(region.count(axis), builder.getInt64(0)), has_iterations);
    emit_if(builder, has_iterations, [&] { emit_launch(builder, region, row, number); });
  });
}

}  // namespace

std::vector<std::size_t> emit_regions(Function& entry, ArrayRef<Schedule> schedules, const Planning& planning,
                                      const edf::Signature& signature, edf::GpuImage& image) {
  // A call keeps its place through LLVM's passes, and its body stays with it.
  std::map<const Function*, Schedule> chosen;
  for (const auto& [region, schedule] : zip_equal(Region::in(entry), schedules)) {
    mark_regions(region);
    chosen[&region.body()] = schedule;
    std::vector<ScheduledRegion> added;
    if (schedule.form == Form::GpuProduct) added = pack_product(region, planning, &signature);
    if (schedule.split) added = cut_into_pieces(region, schedule.form == Form::GpuTeams, planning);
    for (const ScheduledRegion& each : added) chosen[&each.region.body()] = each.schedule;
  }

  LateValues late = defer_late_values(entry, signature, planning.optimizer);
  add_check_points(entry);
  std::vector<WordRow> rows;
  {
    Analyses analyses(entry);
    for (const Region& region : Region::in(entry))
      rows.emplace_back(region, late.regions[&region.call()], analyses.evolution);
  }
  const Schedule on_one_thread{.form = Form::GpuThreads, .block_threads = 1};
  for (const WordRow& row : rows) {
    const auto own = chosen.find(&row.region().body());
    emit_region(row, own != chosen.end() ? own->second : on_one_thread, planning, image);
    row.region().call().eraseFromParent();
  }
  return late.slots;
}

}  // namespace vcc::compiler::gpu
