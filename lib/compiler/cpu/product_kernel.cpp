#include "compiler/cpu/product_kernel.hpp"

#include "compiler/cpu/lane_box.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Of a whole tile, where the counting shows once another thread shares the core.
constexpr unsigned unrolled_words = 4;

Value* multiply_add(Builder& builder, Value* sums, Value* left, Value* right, const std::optional<DotProduct>& dot) {
  if (dot)
    return emit_lane_builtin(builder, LaneBuiltin::Dot, sums->getType(),
                             {sums, left, right, builder.getInt32(static_cast<std::uint32_t>(dot->kind))});
  if (sums->getType()->isIntOrIntVectorTy()) return builder.CreateAdd(sums, builder.CreateMul(left, right));
  return builder.CreateIntrinsic(sums->getType(), Intrinsic::fmuladd, {left, right, sums});
}

}  // namespace

void emit_tile_loop(Builder& builder, const TileOperands& operands, Type* cell, unsigned parts,
                    const Schedule& schedule, const std::optional<DotProduct>& dot) {
  Type* vector = FixedVectorType::get(cell, schedule.lanes);
  const Align alignment(cell->getScalarSizeInBits() / 8);
  const unsigned rows = schedule.rows;
  const auto in_memory = [&](unsigned part, unsigned row) {
    return builder.CreateConstGEP1_64(vector, operands.sums, std::uint64_t{part} * rows + row);
  };
  const auto variable = [&](Value* value) {
    Value* local = emit_local(builder, vector);
    builder.CreateStore(value, local);
    return local;
  };

  // Flipped rows have one more, of zeros, whose sums are what the flip adds to each of the others.
  const bool flips = dot && dot->flips_rows;
  SmallVector<Values> sums(parts);
  for (unsigned part = 0; part < parts; ++part) {
    for (unsigned row = 0; row < rows; ++row)
      sums[part].push_back(variable(builder.CreateAlignedLoad(vector, in_memory(part, row), alignment)));
    if (flips) sums[part].push_back(variable(Constant::getNullValue(vector)));
  }

  const auto add_word = [&](Value* word) {
    Values columns;
    for (unsigned part = 0; part < parts; ++part) {
      Value* start =
          builder.CreatePtrAdd(operands.columns, builder.CreateMul(operands.part_bytes, builder.getInt64(part)));
      columns.push_back(builder.CreateAlignedLoad(vector, builder.CreateGEP(vector, start, word), alignment));
    }
    Value* cells = builder.CreateGEP(ArrayType::get(cell, rows), operands.rows, word);
    for (unsigned row = 0; row < sums.front().size(); ++row) {
      Value* left = builder.getInt32(flipped_zeros);
      if (row < rows) left = builder.CreateLoad(cell, builder.CreateConstGEP1_64(cell, cells, row));
      left = builder.CreateVectorSplat(schedule.lanes, left);
      for (const auto& [of_part, right] : zip(sums, columns))
        builder.CreateStore(multiply_add(builder, builder.CreateLoad(vector, of_part[row]), left, right, dot),
                            of_part[row]);
    }
  };
  Value* rest = operands.begin;
  if (parts == schedule.interleave) {
    rest = whole_steps_end(builder, {operands.begin, operands.end}, unrolled_words);
    emit_for(builder, operands.begin, rest, unrolled_words, [&](Value* first) {
      for (unsigned word = 0; word < unrolled_words; ++word) add_word(builder.CreateAdd(first, builder.getInt64(word)));
    });
  }
  emit_for(builder, rest, operands.end, 1, add_word);

  for (unsigned part = 0; part < parts; ++part) {
    for (unsigned row = 0; row < rows; ++row) {
      Value* sum = builder.CreateLoad(vector, sums[part][row]);
      if (flips) sum = builder.CreateSub(sum, builder.CreateLoad(vector, sums[part].back()));
      builder.CreateAlignedStore(sum, in_memory(part, row), alignment);
    }
  }
}

}  // namespace vcc::compiler
