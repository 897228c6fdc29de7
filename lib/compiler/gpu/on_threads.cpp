#include <llvm/IR/InstIterator.h>

#include "compiler/gpu/failures.hpp"
#include "compiler/gpu/kernels.hpp"
#include "compiler/gpu/rows.hpp"
#include "compiler/gpu/team.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/transform/private_tables.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

// A block's private tables, in shared memory.
class SharedTables {
 public:
  SharedTables(const Region& region, Function& body, const Schedule& schedule) {
    if (schedule.tables == 0) return;
    tables_ = privatise_atomics(region, body, {schedule.tables, schedule.table_cells});
    for (const PrivateTable& table : tables_)
      memory_.push_back(shared_memory(*body.getParent(), table.cells * table.element->getScalarSizeInBits() / 8));
    for (CallInst* use : calls_to(body, table_name)) {
      use->replaceAllUsesWith(memory_[cast<ConstantInt>(use->getArgOperand(0))->getZExtValue()]);
      use->eraseFromParent();
    }
  }

  bool empty() const { return tables_.empty(); }

  void clear(Builder& builder) const {
    for_each_cell(builder, [&](const PrivateTable& table, Value*, Value* cell) {
      builder.CreateStore(identity_of(table.operation, table.element), cell);
    });
    emit_block_barrier(builder);
  }

  void merge(Builder& builder, ArrayRef<Value*> captures) const {
    emit_block_barrier(builder);
    for_each_cell(builder, [&](const PrivateTable& table, Value* position, Value* cell) {
      merge_cell(builder, table, captures[table.capture], position, builder.CreateLoad(table.element, cell));
    });
  }

 private:
  void for_each_cell(Builder& builder, function_ref<void(const PrivateTable&, Value*, Value*)> visit) const {
    Value* thread = builder.getInt64(0);
    Value* threads = builder.getInt64(1);
    for (unsigned axis = 0; axis < region_axes; ++axis) {
      thread = builder.CreateAdd(builder.CreateMul(emit_id(builder, Id::Thread, axis), threads), thread);
      threads = builder.CreateMul(emit_id(builder, Id::BlockSize, axis), threads);
    }
    for (const auto& [table, memory] : zip(tables_, memory_))
      emit_for(builder, thread, builder.getInt64(table.cells), threads,
               [&](Value* position) { visit(table, position, builder.CreateGEP(table.element, memory, position)); });
  }

  std::vector<PrivateTable> tables_;
  SmallVector<Constant*> memory_;
};

// A thread's place in the whole grid along a region's axis, and how many places there are.
std::pair<Value*, Value*> place_in_grid(Builder& builder, unsigned axis) {
  const auto id = [&](Id which) { return emit_id(builder, which, region_axes - 1 - axis); };
  Value* size = id(Id::BlockSize);
  Value* before = builder.CreateNSWMul(id(Id::Block), size);
  Value* place = builder.CreateNSWAdd(before, id(Id::Thread));
  return {place, builder.CreateNSWMul(id(Id::GridSize), size)};
}

void emit_iterations(Builder& builder, const KernelFrame& frame, Function* walker, const Schedule& schedule) {
  const unsigned other = schedule.axis == 1 ? 2 : 1;
  const auto planes = place_in_grid(builder, 0);
  const auto others = place_in_grid(builder, other);
  const auto lanes = place_in_grid(builder, schedule.axis);
  PerAxis<Value*> indices = frame.counts;
  frame.for_share(0, planes.first, schedule.spread ? nullptr : planes.second, [&](Value* plane) {
    frame.for_share(other, others.first, schedule.spread ? nullptr : others.second, [&](Value* index) {
      indices[0] = plane;
      indices[other] = index;
      SmallVector<Value*> arguments{lanes.first, lanes.second};
      arguments.append(frame.arguments(indices));
      builder.CreateCall(walker, arguments);
    });
  });
}

void merge_block(Builder& builder, const KernelFrame& frame, const KernelRequest& request, Value* place) {
  const Region& region = request.body.region;
  const RegionTraits traits = region.traits();
  Team(*frame.function->getParent(), request.machine, traits.total_size)
      .combine(builder, frame.partial, traits.total_size, traits.total_alignment,
               [&](Value* partial, Value* other) { call_merge(builder, region, partial, other, frame.captures); });
  emit_if(builder, builder.CreateIsNull(Team::lane(builder)), [&] { frame.deliver(place); });
}

void emit_partial_result(Builder& builder, const KernelFrame& frame, const KernelRequest& request) {
  if (!request.schedule.merge_in_block) return frame.deliver(frame.result_place(place_in_grid(builder, 2).first));
  merge_block(builder, frame, request, frame.result_place(emit_id(builder, Id::Block, 0)));
}

}  // namespace

edf::GpuKernel emit_on_threads(const KernelRequest& request) {
  const Region& region = request.body.region;
  const Schedule& schedule = request.schedule;
  Function& body = *copy_of(*request.body.flat);
  const SharedTables tables(region, body, schedule);
  Function* walker = walk_rows(body, schedule);
  edf::GpuKernel kernel{.name = request.prefix + (schedule.spread ? "_threads_spread" : "_threads"),
                        .most_threads = schedule.block_threads,
                        .merges_block = schedule.merge_in_block,
                        .is_spread = schedule.spread,
                        .has_tables = !tables.empty()};
  (schedule.axis == 1 ? kernel.rows : kernel.columns) = schedule.cells;

  Builder builder(body.getContext());
  KernelFrame frame(builder, request.row, kernel.name, kernel.most_threads);
  if (!tables.empty()) tables.clear(builder);
  emit_if(builder, frame.may_run, [&] { emit_iterations(builder, frame, walker, schedule); });
  if (!tables.empty()) tables.merge(builder, frame.captures);
  if (region.is_reduction()) emit_partial_result(builder, frame, request);
  kernel.frame_bytes = frame.finish();
  return kernel;
}

std::string emit_merge(const KernelRequest& request) {
  const Region& region = request.body.region;
  const RegionTraits traits = region.traits();
  const std::string name = request.prefix + "_merge";
  Builder builder(region.call().getContext());
  KernelFrame frame(builder, request.row, name, edf::most_merging_threads);
  Value* other = emit_local_bytes(builder, traits.total_size, traits.total_alignment);
  Value* lane = Team::lane(builder);
  Value* count = builder.CreateSelect(frame.may_run, frame.added_word(edf::PartialCount), builder.getInt64(0));
  emit_for(builder, lane, count, Team::size(builder), [&](Value* number) {
    builder.CreateMemCpy(other, traits.total_alignment, frame.result_place(number), Align(8), traits.total_size);
    call_merge(builder, region, frame.partial, other, frame.captures);
  });
  merge_block(builder, frame, request, frame.added_address(edf::Total));
  frame.finish(false);
  return name;
}

}  // namespace vcc::compiler::gpu
