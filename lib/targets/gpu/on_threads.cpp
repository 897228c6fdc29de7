#include <llvm/IR/InstIterator.h>

#include "passes/builtins.hpp"
#include "passes/private_tables.hpp"
#include "passes/sizes.hpp"
#include "support/text.hpp"
#include "targets/gpu/failures.hpp"
#include "targets/gpu/frame.hpp"
#include "targets/gpu/mappings.hpp"
#include "targets/gpu/rows.hpp"
#include "targets/gpu/team.hpp"

namespace vcc::targets::gpu {

using namespace llvm;
using namespace passes;

namespace {

// OpenCL promises 32 KiB of shared memory.
constexpr TableLimits table_limits{.tables = 2, .cells = 2048};

// An OpenCL device that is a CPU keeps a whole block's locals on one stack.
unsigned block_limit(const Function& body) {
  constexpr std::uint64_t most_block_bytes = 1 << 20;
  const std::uint64_t bytes = local_bytes(body) + 1;
  return static_cast<unsigned>(std::clamp<std::uint64_t>(std::bit_floor(most_block_bytes / bytes), 1, 256));
}

// A block's private tables, in shared memory.
class SharedTables {
 public:
  SharedTables(const MappingContext& context, Function& body) {
    if (!context.is_fast || context.region.merge() != nullptr) return;
    // privatize_atomics finds the tensors through a region's call.
    auto* call = cast<CallInst>(context.region.call().clone());
    call->setArgOperand(0, &body);
    tables_ = privatize_atomics(Region(call), table_limits);
    call->deleteValue();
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

void emit_iterations(Builder& builder, const KernelFrame& frame, const RowWalker& walker, bool is_spread) {
  const unsigned other = walker.axis == 1 ? 2 : 1;
  const auto planes = place_in_grid(builder, 0);
  const auto others = place_in_grid(builder, other);
  const auto lanes = place_in_grid(builder, walker.axis);
  PerAxis<Value*> indices = frame.counts;
  frame.for_share(0, planes.first, is_spread ? nullptr : planes.second, [&](Value* plane) {
    frame.for_share(other, others.first, is_spread ? nullptr : others.second, [&](Value* index) {
      indices[0] = plane;
      indices[other] = index;
      SmallVector<Value*> arguments{lanes.first, lanes.second};
      arguments.append(frame.arguments(indices));
      builder.CreateCall(walker.function, arguments);
    });
  });
}

Mapped write_kernel(const Region& region, Function& body, const SharedTables& tables, const Hardware& hardware,
                    const std::string& name, Grouping grouping, bool is_spread) {
  const RegionTraits traits = region.traits();
  const RowWalker walker = walk_rows(body, grouping, is_spread);
  Mapped mapped{
      {.name = name, .most_threads = block_limit(body), .is_spread = is_spread, .has_tables = !tables.empty()},
      "GPU threads"};
  (walker.axis == 1 ? mapped.kernel.rows : mapped.kernel.columns) = walker.cells;
  if (walker.cells > 1)
    mapped.note += cat(", ", walker.cells, walker.axis == 1 ? " rows at a time" : " cells at a time where aligned");
  mapped.inner_notes.assign(Region::in(region.body()).size(), "in sequence, in the thread");

  Builder builder(body.getContext());
  KernelFrame frame(builder, region, name, mapped.kernel.most_threads);
  if (!tables.empty()) tables.clear(builder);
  emit_iterations(builder, frame, walker, is_spread);
  if (!tables.empty()) {
    tables.merge(builder, frame.captures);
    mapped.note += "; its atomics go to shared memory first";
  }
  if (region.merge() != nullptr) {
    mapped.kernel.merges_block = traits.total_size <= Team::largest_value && !can_fail(*region.merge()) &&
                                 mapped.kernel.most_threads >= edf::warp_size;
    if (mapped.kernel.merges_block) {
      Team(*body.getParent(), hardware, traits.total_size)
          .combine(builder, frame.partial, traits.total_size, traits.total_alignment,
                   [&](Value* partial, Value* other) { call_merge(builder, region, partial, other, frame.captures); });
      emit_if(builder, builder.CreateIsNull(Team::lane(builder)),
              [&] { frame.deliver(emit_id(builder, Id::Block, 0)); });
    } else {
      frame.deliver(place_in_grid(builder, 2).first);
    }
    mapped.note += mapped.kernel.merges_block ? "; merged in each block, then on the host" : "; merged on the host";
  }
  frame.finish();
  return mapped;
}

}  // namespace

std::vector<Mapped> map_to_threads(const MappingContext& context, const std::string& name) {
  const Region& region = context.region;
  Function& body = *copy_of(context.flat_body);
  const SharedTables tables(context, body);
  const auto write = [&](const std::string& suffix, Grouping grouping, bool is_spread) {
    return write_kernel(region, body, tables, context.hardware, name + suffix, grouping, is_spread);
  };
  if (!context.is_fast) return {write("", Grouping::None, false)};
  if (region.merge() != nullptr || !tables.empty()) return {write("", Grouping::Vectors, false)};
  return {write("_spread", region.traits().rank > 1 ? Grouping::VectorsOrColumns : Grouping::Vectors, true),
          write("", Grouping::None, false)};
}

}  // namespace vcc::targets::gpu
