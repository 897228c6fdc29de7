#include "compiler/cpu/product.hpp"

#include "compiler/cpu/product_tile.hpp"
#include "compiler/transform/small_tensors.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Below this on each axis, no count of groups or bytes overflows.
constexpr std::uint64_t most_indices = 1 << 30;

// A task that packs its own panel takes so many times the rows, to make up for that.
constexpr std::uint64_t rows_for_own_packing = 4;

class ProductWriter {
 public:
  ProductWriter(Builder& builder, const PackedSide::Source& source, const Emission& emission)
      : builder_(builder),
        source_(source),
        schedule_(source.schedule),
        emission_(emission),
        rows_(builder, source, source.product.rows, emission.planning),
        columns_(builder, source, source.product.columns, emission.planning),
        tiles_(builder, source, rows_, columns_, emission.planning) {}

  void write() {
    const std::optional<unsigned> batch = source_.product.batch;
    Value* batches = batch ? source_.region.count(*batch) : number(1);
    Value* fitting_rows =
        emit_max(builder_, builder_.CreateUDiv(number(schedule_.chunk), rows_.group_bytes), number(1));
    Value* fitting_columns = builder_.CreateUDiv(number(schedule_.pack), columns_.group_bytes);
    const std::uint64_t block = divideCeil(schedule_.task_rows, schedule_.rows);
    Value* columns_fit = builder_.CreateICmpULE(columns_.groups, fitting_columns);
    shares_columns_ = builder_.CreateAnd(builder_.CreateICmpUGT(rows_.groups, number(block)), columns_fit);
    block_groups_ = builder_.CreateSelect(shares_columns_, number(block), number(rows_for_own_packing * block));
    shared_groups_ = builder_.CreateSelect(shares_columns_, columns_.groups, number(0));

    Value* chunk_groups =
        emit_min(builder_, builder_.CreateMul(emit_divide_up(builder_, fitting_rows, block_groups_), block_groups_),
                 rows_.groups);
    Value* chunk_batches = emit_min(builder_, batches, builder_.CreateUDiv(fitting_rows, rows_.groups));
    Value* for_columns = builder_.CreateUDiv(fitting_columns, columns_.groups);
    chunk_batches = emit_min(builder_, chunk_batches, builder_.CreateSelect(shares_columns_, for_columns, batches));
    chunk_batches = emit_max(builder_, chunk_batches, number(1));

    Value* row_bytes = builder_.CreateMul(builder_.CreateMul(chunk_batches, chunk_groups), rows_.group_bytes);
    Value* column_bytes = builder_.CreateMul(builder_.CreateMul(chunk_batches, shared_groups_), columns_.group_bytes);
    packed_rows_ = emit_allocation(builder_, builder_.CreateAdd(row_bytes, column_bytes));
    packed_columns_ = builder_.CreatePtrAdd(packed_rows_, row_bytes);
    emit_for(builder_, number(0), batches, chunk_batches, [&](Value* first_batch) {
      emit_for(builder_, number(0), rows_.groups, chunk_groups, [&](Value* first_group) {
        const Chunk chunk{first_batch, emit_min(builder_, chunk_batches, builder_.CreateSub(batches, first_batch)),
                          first_group, emit_min(builder_, chunk_groups, builder_.CreateSub(rows_.groups, first_group))};
        pack(chunk);
        multiply(chunk);
      });
    });
    emit_release(builder_, packed_rows_);
  }

 private:
  struct Chunk {
    Value* first_batch;
    Value* batches;
    Value* first_group;
    Value* groups;
  };

  Value* number(std::uint64_t value) const { return builder_.getInt64(value); }
  Value* index_of(Value* outer, Value* count, Value* inner) const {
    return builder_.CreateAdd(builder_.CreateMul(outer, count), inner);
  }

  PerAxis<Value*> indices_of(const Chunk& chunk, Value* batch) const {
    PerAxis<Value*> indices{number(0), number(0), number(0)};
    if (const std::optional<unsigned> axis = source_.product.batch)
      indices[*axis] = builder_.CreateAdd(chunk.first_batch, batch);
    return indices;
  }

  void pack(const Chunk& chunk) const {
    Value* groups = builder_.CreateAdd(
        chunk.groups, builder_.CreateSelect(builder_.CreateIsNull(chunk.first_group), shared_groups_, number(0)));
    Value* work = builder_.CreateMul(source_.steps.count, number(schedule_.width()));
    emission_.for_each_unit(
        builder_, schedule_, "pack", builder_.CreateMul(chunk.batches, groups), work, [&](Value* unit) {
          Value* batch = builder_.CreateUDiv(unit, groups);
          Value* group = builder_.CreateURem(unit, groups);
          const PerAxis<Value*> indices = indices_of(chunk, batch);
          emit_if(
              builder_, builder_.CreateICmpULT(group, chunk.groups),
              [&] {
                Value* buffer = rows_.at(builder_, packed_rows_, index_of(batch, chunk.groups, group));
                rows_.pack(builder_, builder_.CreateAdd(chunk.first_group, group), indices, buffer);
              },
              [&] {
                Value* column = builder_.CreateSub(group, chunk.groups);
                columns_.pack(builder_, column, indices,
                              columns_.at(builder_, packed_columns_, index_of(batch, columns_.groups, column)));
              });
        });
  }

  // Consecutive units go to one thread, and have the same rows.
  void multiply(const Chunk& chunk) const {
    Value* panels = emit_divide_up(builder_, columns_.groups, number(schedule_.interleave));
    Value* blocks = emit_divide_up(builder_, chunk.groups, block_groups_);
    Value* work = emit_min(builder_, block_groups_, chunk.groups);
    work = builder_.CreateMul(builder_.CreateMul(work, number(std::uint64_t{schedule_.rows} * schedule_.width())),
                              rows_.words);
    Value* units = builder_.CreateMul(builder_.CreateMul(chunk.batches, blocks), panels);
    emission_.for_each_unit(builder_, schedule_, "multiply", units, work, [&](Value* unit) {
      Value* block = builder_.CreateUDiv(unit, panels);
      Value* batch = builder_.CreateUDiv(block, blocks);
      Value* first = builder_.CreateMul(builder_.CreateURem(block, blocks), block_groups_);
      const Span groups{first, emit_min(builder_, builder_.CreateAdd(first, block_groups_), chunk.groups)};
      multiply_panel(chunk, batch, groups,
                     builder_.CreateMul(builder_.CreateURem(unit, panels), number(schedule_.interleave)));
    });
  }

  void multiply_panel(const Chunk& chunk, Value* batch, Span groups, Value* first_column_group) const {
    ProductTiles::Tile tile{indices_of(chunk, batch), first_column_group, nullptr, nullptr, nullptr, nullptr};
    tile.parts =
        emit_min(builder_, builder_.CreateSub(columns_.groups, tile.first_group), number(schedule_.interleave));
    Value* record_bytes = builder_.CreateMul(block_groups_, number(tiles_.record_bytes()));
    Value* own_parts = builder_.CreateSelect(shares_columns_, number(0), tile.parts);
    Value* records = emit_scratch(builder_, index_of(own_parts, columns_.group_bytes, record_bytes));
    Value* own = builder_.CreatePtrAdd(records, record_bytes);
    emit_for(builder_, number(0), own_parts, 1, [&](Value* part) {
      Value* buffer = columns_.at(builder_, own, part);
      columns_.pack(builder_, builder_.CreateAdd(tile.first_group, part), tile.indices, buffer);
    });
    tile.columns = builder_.CreateSelect(
        shares_columns_, columns_.at(builder_, packed_columns_, index_of(batch, columns_.groups, tile.first_group)),
        own);

    // Blocks of equal length, since a short last one would cost as many passes over the sums.
    Value* words = rows_.words;
    Value* length = emit_divide_up(builder_, words,
                                   emit_divide_up(builder_, words, number(divideCeil(schedule_.steps, schedule_.dot))));
    emit_for(builder_, number(0), words, length, [&](Value* begin) {
      Value* end = builder_.CreateAdd(begin, length);
      emit_for(builder_, groups.begin, groups.end, 1, [&](Value* group) {
        rows_.locate(builder_, builder_.CreateAdd(chunk.first_group, group), tile.indices);
        tile.rows = rows_.at(builder_, packed_rows_, index_of(batch, chunk.groups, group));
        tile.record = builder_.CreatePtrAdd(
            records, builder_.CreateMul(builder_.CreateSub(group, groups.begin), number(tiles_.record_bytes())));
        emit_if(builder_, builder_.CreateIsNull(begin), [&] { tiles_.start(tile); });
        tiles_.add(tile, {begin, end});
        emit_if(builder_, builder_.CreateICmpSGE(end, words), [&] { tiles_.finish(tile); });
      });
    });
  }

  Builder& builder_;
  const PackedSide::Source& source_;
  const Schedule& schedule_;
  const Emission& emission_;
  PackedSide rows_;
  PackedSide columns_;
  ProductTiles tiles_;
  Value* shares_columns_ = nullptr;
  Value* shared_groups_ = nullptr;  // of the columns
  Value* block_groups_ = nullptr;   // of the rows
  Value* packed_rows_ = nullptr;
  Value* packed_columns_ = nullptr;
};

Value* has_size_for_product(Builder& builder, const Region& region, const Product& product, const Schedule& schedule) {
  Value* holds = builder.getTrue();
  for (unsigned axis = 0; axis < region_axes; ++axis)
    holds = builder.CreateAnd(builder.CreateICmpULT(builder.CreateSub(region.count(axis), builder.getInt64(1)),
                                                    builder.getInt64(most_indices)),
                              holds);
  for (const auto& [side, least] :
       {std::pair{&product.rows, schedule.least_rows}, {&product.columns, schedule.least_columns}}) {
    Value* count = region.count(side->axis);
    if (side->outer) count = builder.CreateMul(count, region.count(*side->outer));
    holds = builder.CreateAnd(builder.CreateICmpUGE(count, builder.getInt64(least)), holds);
  }
  return holds;
}

}  // namespace

void emit_product(const Region& region, const Schedule& schedule, const Emission& emission) {
  Product product(region, emission.planning.optimizer);
  std::optional<SumSteps> steps;
  const auto suits = [&](Builder& builder) {
    Replayer replayer(builder, product.sum, {}, region.captures());
    replayer.require(has_size_for_product(builder, region, product, schedule));
    Value* holds = replayer.all(product.sum.preconditions);
    steps.emplace(builder, region, product.sum, holds);
    // A task's rows and its panel must fit in the buffers.
    const std::uint64_t step_bytes =
        std::uint64_t{std::max(schedule.width(), schedule.task_rows)} * product.sum.type()->getScalarSizeInBits() / 8;
    const std::uint64_t most = std::min(schedule.pack / step_bytes * schedule.dot, SumSteps::most - 1);
    return builder.CreateAnd({holds, steps->is_dense,
                              builder.CreateICmpUGE(steps->count, builder.getInt64(std::max(schedule.least_steps, 1U))),
                              builder.CreateICmpULE(steps->count, builder.getInt64(most))});
  };
  emit_in_place_of(region.call(), region.call(), suits, [&](Builder& builder) {
    ObjectBounds bounds;
    for (Value* object : product.guessed_objects)
      bounds[object] = emit_bounds(builder, object, region, emission.signature);
    const PackedSide::Source source{region, product,  *steps,
                                    bounds, schedule, dot_product(product, schedule.dot, emission.planning.machine)};
    ProductWriter(builder, source, emission).write();
  });
}

}  // namespace vcc::compiler
