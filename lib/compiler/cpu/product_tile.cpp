#include "compiler/cpu/product_tile.hpp"

#include "compiler/cpu/product_kernel.hpp"
#include "compiler/schedule/cpu_body.hpp"

namespace vcc::compiler {

using namespace llvm;

ProductTiles::ProductTiles(Builder& builder, const PackedSide::Source& source, const PackedSide& rows,
                           const PackedSide& columns, const Planning& planning)
    : builder_(builder),
      source_(source),
      sum_(source.product.sum),
      rows_(rows),
      columns_(columns),
      finish_(builder, shape(sum_.type()), planning,
              {&without_sum(source.region, planning.optimizer), source.region.captures()}) {
  const Values captures = source.region.captures();
  const bool may_pad_wrongly = source.product.is_padded() && sum_.type()->isFloatingPointTy();
  if (may_pad_wrongly) original_ = {&flat_body(source.region, planning), captures};
  if (!sum_.domain.empty()) {
    domain_.emplace(builder, shape(builder.getInt32Ty()), planning,
                    [&](const PerAxis<Value*>& indices, Value* cell, Value* is_inside) {
                      Replayer replayer(builder, sum_, indices, captures);
                      replayer.require(is_inside);
                      Value* has_sum = builder.CreateZExt(replayer.all(sum_.domain), builder.getInt32Ty());
                      builder.CreateStore(builder.CreateOr(builder.CreateLoad(builder.getInt32Ty(), cell), has_sum),
                                          cell);
                    });
  }
  if (sum_.start == Constant::getNullValue(sum_.type())) return;
  start_.emplace(
      builder, shape(sum_.type()), planning, [&](const PerAxis<Value*>& indices, Value* cell, Value* is_inside) {
        Replayer replayer(builder, sum_, indices, captures);
        replayer.require(is_inside);
        Value* start = replayer.value(sum_.start);
        if (may_pad_wrongly) {
          // Padding would change the sign of -0.
          Type* bits = builder.getIntNTy(sum_.type()->getScalarSizeInBits());
          Value* is_negative_zero =
              builder.CreateICmpEQ(builder.CreateBitCast(start, bits),
                                   ConstantInt::get(bits, APInt::getSignMask(bits->getIntegerBitWidth())));
          start = builder.CreateSelect(is_negative_zero, ConstantFP::getQNaN(sum_.type()), start);
        }
        builder.CreateStore(builder.CreateSelect(replayer.all(sum_.domain), start, Constant::getNullValue(sum_.type())),
                            cell);
      });
}

LaneStep::Shape ProductTiles::shape(Type* cell) const {
  const unsigned axis = source_.product.columns.axis;
  return {axis, columns_.lanes, cell, source_.region.count(axis)};
}

// A line with the words that count for the tile, and then its sums.
std::uint64_t ProductTiles::record_bytes() const {
  const Schedule& schedule = source_.schedule;
  return edf::cache_line +
         alignTo(std::uint64_t{schedule.rows} * schedule.width() * sum_.type()->getScalarSizeInBits() / 8,
                 edf::cache_line);
}

Value* ProductTiles::sums_of(const Tile& tile) const { return PackedSide::words_in(builder_, tile.record); }

void ProductTiles::for_each_vector(const Tile& tile, Visitor visit) const {
  const unsigned axis = source_.product.rows.axis;
  Value* zero = builder_.getInt64(0);
  Value* height = builder_.getInt64(rows_.lanes);
  Value* rows = emit_min(builder_, builder_.CreateSub(source_.region.count(axis), tile.indices[axis]), height);
  Value* sums = sums_of(tile);
  emit_for(builder_, zero, tile.parts, 1, [&](Value* part) {
    PerAxis<Value*> indices = tile.indices;
    columns_.locate(builder_, builder_.CreateAdd(tile.first_group, part), indices);
    emit_for(builder_, zero, rows, 1, [&](Value* row) {
      indices[axis] = builder_.CreateAdd(tile.indices[axis], row);
      Value* vector = builder_.CreateAdd(builder_.CreateMul(part, height), row);
      visit(indices, builder_.CreateGEP(ArrayType::get(sum_.type(), columns_.lanes), sums, vector));
    });
  });
}

Value* ProductTiles::is_in_domain(const Tile& tile) const {
  if (!domain_) return builder_.getTrue();
  Type* type = FixedVectorType::get(builder_.getInt32Ty(), columns_.lanes);
  Value* flags = emit_local(builder_, type);
  builder_.CreateStore(Constant::getNullValue(type), flags);
  for_each_vector(tile, [&](const PerAxis<Value*>& indices, Value*) { domain_->call(builder_, indices, flags); });
  return builder_.CreateIsNotNull(builder_.CreateOrReduce(builder_.CreateLoad(type, flags)));
}

void ProductTiles::start(const Tile& tile) const {
  builder_.CreateMemSet(tile.record, builder_.getInt8(0), record_bytes(), Align(edf::cache_line));
  emit_if(builder_, is_in_domain(tile), [&] {
    if (start_)
      for_each_vector(tile,
                      [&](const PerAxis<Value*>& indices, Value* sums) { start_->call(builder_, indices, sums); });
    Span words = columns_.live_words(builder_, tile.columns);
    for (unsigned part = 1; part < source_.schedule.interleave; ++part) {
      Value* group = emit_min(builder_, builder_.getInt64(part), builder_.CreateSub(tile.parts, builder_.getInt64(1)));
      const Span more = columns_.live_words(builder_, columns_.at(builder_, tile.columns, group));
      words = {emit_min(builder_, words.begin, more.begin), emit_max(builder_, words.end, more.end)};
    }
    const Span of_rows = rows_.live_words(builder_, tile.rows);
    builder_.CreateStore(emit_max(builder_, words.begin, of_rows.begin), tile.record);
    Value* end = emit_min(builder_, words.end, of_rows.end);
    builder_.CreateStore(end, builder_.CreateConstGEP1_64(end->getType(), tile.record, 1));
  });
}

void ProductTiles::add(const Tile& tile, Span words) const {
  Type* index = builder_.getInt64Ty();
  const TileOperands operands{
      sums_of(tile),
      PackedSide::words_in(builder_, tile.rows),
      PackedSide::words_in(builder_, tile.columns),
      columns_.group_bytes,
      emit_max(builder_, words.begin, builder_.CreateLoad(index, tile.record)),
      emit_min(builder_, words.end, builder_.CreateLoad(index, builder_.CreateConstGEP1_64(index, tile.record, 1)))};
  emit_if(builder_, builder_.CreateICmpSLT(operands.begin, operands.end), [&] {
    for (unsigned parts = 1; parts <= source_.schedule.interleave; ++parts)
      emit_if(builder_, builder_.CreateICmpEQ(tile.parts, builder_.getInt64(parts)),
              [&] { emit_tile_loop(builder_, operands, sum_.type(), parts, source_.schedule, source_.dot); });
  });
}

Value* ProductTiles::has_nan(const Tile& tile) const {
  Type* vector = FixedVectorType::get(sum_.type(), columns_.lanes);
  Value* any = nullptr;
  Value* sums = sums_of(tile);
  for (unsigned position = 0; position < source_.schedule.interleave * rows_.lanes; ++position) {
    Value* sum = builder_.CreateAlignedLoad(vector, builder_.CreateConstGEP1_64(vector, sums, position), Align(4));
    Value* is_nan = builder_.CreateFCmpUNO(sum, sum);
    any = any == nullptr ? is_nan : builder_.CreateOr(any, is_nan);
  }
  return builder_.CreateOrReduce(any);
}

void ProductTiles::finish(const Tile& tile) const {
  const auto from_sums = [&] {
    for_each_vector(tile, [&](const PerAxis<Value*>& indices, Value* sums) { finish_.call(builder_, indices, sums); });
  };
  if (original_.function == nullptr) return from_sums();
  const unsigned axis = source_.product.columns.axis;
  const auto as_written = [&](const PerAxis<Value*>& first, Value* sums) {
    Value* end = emit_min(builder_, builder_.CreateAdd(first[axis], builder_.getInt64(columns_.lanes)),
                          source_.region.count(axis));
    emit_for(builder_, first[axis], end, 1,
             [&](Value* column) { original_.call(builder_, {first[0], first[1], column, sums}); });
  };
  emit_if(builder_, has_nan(tile), [&] { for_each_vector(tile, as_written); }, from_sums);
}

}  // namespace vcc::compiler
