#include "compiler/widen/shuffles.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace vcc::compiler {

using namespace llvm;

namespace {

// Up to this many fields, LLVM knows the best shuffles, or the processor has one instruction.
constexpr unsigned most_known_fields = 4;

// x86-64-v4 permutes 16-bit words across whole vectors, but bytes only within 16 of them.
Value* pick_bytes(Builder& builder, Value* bytes, ArrayRef<int> picked) {
  SmallVector<int> words;
  SmallVector<Constant*> shifts;
  for (const int byte : picked) {
    words.push_back(byte / 2);
    shifts.push_back(builder.getInt16(byte % 2 == 0 ? 0 : 8));
  }
  // A byte that no lane wants must not poison its word.
  Value* pairs = builder.CreateBitCast(builder.CreateFreeze(bytes),
                                       FixedVectorType::get(builder.getInt16Ty(), length_of(bytes) / 2));
  pairs = builder.CreateLShr(builder.CreateShuffleVector(pairs, words), ConstantVector::get(shifts));
  return builder.CreateTrunc(pairs, pairs->getType()->getWithNewBitWidth(8));
}

}  // namespace

unsigned length_of(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

SmallVector<Value*> load_fields(Builder& builder, unsigned lanes, unsigned step, unsigned count,
                                function_ref<Value*(unsigned, unsigned)> load) {
  if (count == step) return deinterleave(builder, load(0, lanes * step), step);
  // One load of an odd length would be cut into many small ones. These two overlap instead.
  const unsigned span = (lanes - 1) * step + count;
  const unsigned half = bit_floor(span);
  Value* all = concatenateVectors(builder, {load(0, half), load(span - half, half)});
  SmallVector<Value*> fields;
  for (unsigned field = 0; field < count; ++field) {
    SmallVector<int> picked;
    for (unsigned cell = field; cell < span; cell += step)
      picked.push_back(static_cast<int>(cell < half ? cell : cell + 2 * half - span));
    fields.push_back(all->getType()->isIntOrIntVectorTy(8) && lanes > 16 ? pick_bytes(builder, all, picked)
                                                                         : builder.CreateShuffleVector(all, picked));
  }
  return fields;
}

SmallVector<Value*> deinterleave(Builder& builder, Value* cells, unsigned step) {
  if (step == 1) return {cells};
  const unsigned parts = step > most_known_fields && step % 2 == 0 ? 2 : step;
  SmallVector<Value*> fields(step);
  for (unsigned part = 0; part < parts; ++part) {
    Value* picked = builder.CreateShuffleVector(cells, createStrideMask(part, parts, length_of(cells) / parts));
    for (const auto& [position, field] : enumerate(deinterleave(builder, picked, step / parts)))
      fields[position * parts + part] = field;
  }
  return fields;
}

Value* interleave(Builder& builder, ArrayRef<Value*> fields) {
  if (fields.size() == 1) return fields.front();
  if (fields.size() > most_known_fields && fields.size() % 2 == 0) {
    std::array<SmallVector<Value*>, 2> halves;
    for (const auto& [position, field] : enumerate(fields)) halves[position % 2].push_back(field);
    return interleave(builder, {interleave(builder, halves[0]), interleave(builder, halves[1])});
  }
  return builder.CreateShuffleVector(
      concatenateVectors(builder, fields),
      createInterleaveMask(length_of(fields.front()), static_cast<unsigned>(fields.size())));
}

SmallVector<Value*> transpose(Builder& builder, ArrayRef<Value*> vectors) {
  const unsigned count = length_of(vectors.front());
  const auto lanes = static_cast<unsigned>(vectors.size());
  SmallVector<Value*> rows;
  for (unsigned first = 0; first < lanes; first += lanes / count)
    rows.push_back(lanes == count ? vectors[first] : concatenateVectors(builder, vectors.slice(first, lanes / count)));

  // Putting all the even elements before the odd ones rotates the bits of each one's position by one.
  for (unsigned moved = 1; moved < count; moved *= 2) {
    SmallVector<Value*> next;
    for (const unsigned parity : {0U, 1U})
      for (unsigned row = 0; row < count; row += 2)
        next.push_back(builder.CreateShuffleVector(rows[row], rows[row + 1], createStrideMask(parity, 2, lanes)));
    rows = std::move(next);
  }
  return rows;
}

SmallVector<Value*> transpose_windows(Builder& builder, ArrayRef<Value*> windows) {
  const unsigned count = length_of(windows.front());
  const auto lanes = static_cast<unsigned>(windows.size());
  SmallVector<Value*> rows;
  for (unsigned row = 0; row < count; ++row) {
    SmallVector<Value*> parts;
    for (unsigned lane = row; lane < lanes; lane += count) parts.push_back(windows[lane]);
    rows.push_back(parts.size() == 1 ? parts.front() : concatenateVectors(builder, parts));
  }
  // Each square of `count` elements is transposed where it is, by zipping the upper rows with the lower.
  for (unsigned moved = 1; moved < count; moved *= 2) {
    SmallVector<Value*> next;
    for (unsigned row = 0; row < count; ++row) {
      SmallVector<int> zipped;
      for (unsigned lane = 0; lane < lanes; ++lane)
        zipped.push_back(
            static_cast<int>(lane - lane % count + row % 2 * count / 2 + lane % count / 2 + lane % 2 * lanes));
      next.push_back(builder.CreateShuffleVector(rows[row / 2], rows[(row + count) / 2], zipped));
    }
    rows = std::move(next);
  }
  return rows;
}

Value* first_lanes(Builder& builder, unsigned lanes, Value* count) {
  // As wide as the data, so that the comparison's result is already in the form of its mask.
  IntegerType* position = builder.getIntNTy(std::clamp(512 / lanes, 8U, 32U));
  Value* limit = builder.CreateTrunc(emit_min(builder, count, builder.getInt64(lanes)), position);
  return builder.CreateICmpSLT(builder.CreateStepVector(FixedVectorType::get(position, lanes)),
                               builder.CreateVectorSplat(lanes, limit));
}

// In each round, the upper half of each block gains the total of the lower. Few of those shuffles cross 128 bits.
Value* running_sums(Builder& builder, Value* values) {
  const auto lanes = static_cast<int>(length_of(values));
  for (int half = 1; half < lanes; half *= 2) {
    SmallVector<int> from;
    for (int lane = 0; lane < lanes; ++lane) from.push_back((lane & half) != 0 ? (lane & -half) - 1 : lanes + lane);
    values =
        builder.CreateAdd(values, builder.CreateShuffleVector(values, Constant::getNullValue(values->getType()), from));
  }
  return values;
}

Value* count_before(Builder& builder, Value* mask, Type* type) {
  Value* own = builder.CreateZExt(mask, type);
  return builder.CreateSub(running_sums(builder, own), own);
}

}  // namespace vcc::compiler
