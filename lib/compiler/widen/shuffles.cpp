#include "compiler/widen/shuffles.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace vcc::compiler {

using namespace llvm;

namespace {

unsigned length_of(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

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

Value* load_interleaved(Builder& builder, unsigned lanes, unsigned step,
                        function_ref<Value*(unsigned, unsigned)> load) {
  // One load of an odd length would be cut into many small ones. These two overlap instead.
  const unsigned span = (lanes - 1) * step + 1;
  const unsigned half = bit_floor(span);
  Value* all = concatenateVectors(builder, {load(0, half), load(span - half, half)});
  SmallVector<int> picked;
  for (unsigned cell = 0; cell < span; cell += step)
    picked.push_back(static_cast<int>(cell < half ? cell : cell + 2 * half - span));
  if (all->getType()->isIntOrIntVectorTy(8) && lanes > 16) return pick_bytes(builder, all, picked);
  return builder.CreateShuffleVector(all, picked);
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

}  // namespace vcc::compiler
