#include "compiler/gpu/emit.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/costs.hpp"
#include "compiler/gpu/control.hpp"
#include "compiler/gpu/frame.hpp"
#include "compiler/gpu/kernels.hpp"
#include "compiler/ir/callbacks.hpp"
#include "support/text.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

edf::GpuKernel emit_kernel(const KernelRequest& request) {
  switch (request.schedule.form) {
    case Form::GpuThreads: return emit_on_threads(request);
    case Form::GpuTeams: return emit_on_teams(request);
    case Form::GpuTile: return emit_on_tiles(request);
    default: throw std::logic_error("this is no schedule of a GPU's kernel");
  }
}

void describe_inner_loops(const Region& region, const WordRow& row, edf::GpuRegion& description) {
  for (const Region& inner : Region::in(region.body())) {
    const Value* count = inner.count(region_axes - 1);
    if (const auto capture = capture_number(count)) {
      if (description.inner_word < 0) description.inner_word = static_cast<std::int32_t>(*row.word_of(*capture));
    } else {
      const auto* constant = dyn_cast<ConstantInt>(count);
      description.inner_count =
          std::max(description.inner_count, constant != nullptr ? constant->getSExtValue() : typical_team_trips);
    }
  }
}

void replace_with_launch(const Region& region, const WordRow& row, std::size_t number) {
  const RegionTraits traits = region.traits();
  replace_region(region, region.call().getFunction()->getArg(0), [&](Builder& builder, const RegionOperands& operands) {
    Type* type = StructType::get(builder.getPtrTy(), builder.getInt64Ty());
    Value* partials = emit_local(builder, type);
    Value* status = call_back(builder, edf::Callback::Launch, builder.getInt32Ty(),
                              {operands.extra, builder.getInt64(number), row.pack(builder, operands), partials});
    abandon_if(builder, builder.CreateIsNotNull(status));
    if (!region.is_reduction()) return;
    LoadInst* first = builder.CreateLoad(builder.getPtrTy(), partials);
    mark_as_host_address(*first);
    Value* count = builder.CreateLoad(builder.getInt64Ty(), builder.CreateStructGEP(type, partials, 1));
    Value* other = emit_local_bytes(builder, traits.total_size, traits.total_alignment);
    emit_for(builder, builder.getInt64(0), count, 1, [&](Value* position) {
      Value* place = builder.CreateGEP(ArrayType::get(builder.getInt64Ty(), row.total_words()), first, position);
      builder.CreateMemCpy(other, traits.total_alignment, place, Align(8), traits.total_size);
      call_merge(builder, region, operands.total, other, operands.captures);
    });
  });
}

}  // namespace

void emit_region(const Region& region, const Schedule& schedule, const Machine& machine, Optimizer& optimizer,
                 edf::GpuImage& image) {
  const GpuBody body = gpu_body(region, optimizer);
  const std::size_t number = image.regions.size();
  edf::GpuRegion& description = image.regions.emplace_back();
  for (const Schedule* kernel : alternatives(schedule))
    description.kernels.push_back(emit_kernel({body, *kernel, machine, optimizer, cat("loop", number)}));

  const WordRow row(region);
  description.words = row.words();
  description.total_words = row.total_words();
  description.can_fail = can_fail(region.body());
  describe_inner_loops(region, row, description);
  replace_with_launch(region, row, number);
}

}  // namespace vcc::compiler::gpu
