#include "compiler/widen/wide_words.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/ir/lane_builtins.hpp"
#include "compiler/transform/small_tensors.hpp"
#include "compiler/widen/shuffles.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::uint64_t spare_bytes = 16;  // of the widest access that a lane makes by itself

Value* moved(Builder& builder, Value* address, std::int64_t bytes) {
  return bytes == 0 ? address : builder.CreatePtrAdd(address, ConstantInt::getSigned(builder.getInt64Ty(), bytes));
}

// Computes one value of a formula, in scalars. `leaf` gives the values that it begins from, and null for the others.
Value* recompute(Builder& builder, Value* value, function_ref<Value*(Value*)> leaf) {
  if (Value* known = leaf(value)) return known;
  Instruction* copy = cast<Instruction>(value)->clone();
  for (Use& operand : copy->operands()) operand.set(recompute(builder, operand, leaf));
  copy->dropPoisonGeneratingAnnotations();
  return builder.Insert(copy);
}

}  // namespace

WideWords::WideWords(Builder& builder, WideValues& values, const Variances& variances, const AccessGroup& group,
                     const edf::Machine& machine, unsigned copy, Value* mask)
    : builder_(builder),
      values_(values),
      variances_(variances),
      group_(group),
      machine_(machine),
      copy_(copy),
      mask_(mask),
      word_(builder.getIntNTy(8 * group.word)),
      vector_(cast<FixedVectorType>(values.vector_type(word_))),
      lanes_(vector_->getNumElements()),
      alignment_(commonAlignment(getLoadStoreAlignment(group.members.front().access), group.word)) {}

Values WideWords::load() {
  if (group_.method == Method::Span) return load_span(first_address(), group_.stride);
  if (group_.method == Method::Repeat) return {load_repeated()};
  if (group_.method == Method::Table) return {load_from_table()};
  if (!group_.likely_stride) return load_apart();
  return by_guess(
      [&](Value* first) {
        return group_.likely_stride == 0 ? load_shared(first) : load_span(first, *group_.likely_stride);
      },
      [&] { return load_apart(); });
}

void WideWords::store(const Values& words) {
  if (group_.method == Method::Span) return store_span(first_address(), group_.stride, words);
  if (group_.method == Method::Append) return append(words.front());
  if (!group_.likely_stride) return scatter(words.front());
  by_guess(
      [&](Value* first) {
        store_span(first, *group_.likely_stride, words);
        return Values();
      },
      [&] {
        scatter(words.front());
        return Values();
      });
}

Values WideWords::load_pieces() {
  Values pieces;
  for (unsigned piece = 0; piece < group_.words(); ++piece)
    pieces.push_back(load_words(first_address(), std::int64_t{piece} * lanes_, lanes_));
  return pieces;
}

void WideWords::store_pieces(const Values& pieces) {
  for (const auto& [number, piece] : enumerate(pieces))
    tagged(builder_.CreateAlignedStore(
        piece, moved(builder_, first_address(), static_cast<std::int64_t>(number * lanes_ * group_.word)), alignment_));
}

Value* WideWords::first_address() {
  return moved(builder_, values_.held(getLoadStorePointerOperand(group_.leader), copy_),
               -group_.offset_of(*group_.leader));
}

Value* WideWords::indices() { return values_.vector(group_.address->index, copy_); }

// For one index, or a vector of them.
Value* WideWords::indexed(Value* index) {
  Value* base = moved(builder_, values_.held(group_.address->base, copy_), group_.address->displacement);
  return builder_.CreateGEP(builder_.getIntNTy(8 * group_.address->scale), base, index);
}

Value* WideWords::pointers() {
  if (group_.address) return indexed(indices());
  return moved(builder_, values_.vector(getLoadStorePointerOperand(group_.leader), copy_),
               -group_.offset_of(*group_.leader));
}

// The idle lanes point to a spare local, which costs far less than a branch for each lane.
Value* WideWords::harmless_pointers() {
  if (mask_ == nullptr) return pointers();
  Value* spare = emit_local_bytes(builder_, spare_bytes, Align(spare_bytes));
  return builder_.CreateSelect(mask_, pointers(), builder_.CreateVectorSplat(lanes_, spare));
}

Value* WideWords::load_words(Value* address, std::int64_t first, unsigned count) {
  return tagged(builder_.CreateAlignedLoad(FixedVectorType::get(word_, count),
                                           moved(builder_, address, first * group_.word), alignment_));
}

// For the words of a span that belong to an active lane, and are among those that it wants.
Value* WideWords::span_mask(ArrayRef<bool> wanted, bool is_reversed) {
  SmallVector<int> lane_of_word;
  for (unsigned lane = 0; lane < lanes_; ++lane)
    for (const bool is_wanted : wanted)
      lane_of_word.push_back(static_cast<int>(!is_wanted ? lanes_ : is_reversed ? lanes_ - 1 - lane : lane));
  Type* type = values_.vector_type(builder_.getInt1Ty());
  return builder_.CreateShuffleVector(mask_ != nullptr ? mask_ : Constant::getAllOnesValue(type),
                                      Constant::getNullValue(type), lane_of_word);
}

// What lies between two lanes' cells is safe to read.
Values WideWords::load_span(Value* first, std::int64_t stride) {
  const auto step = static_cast<unsigned>(std::abs(stride) / group_.word);
  Value* lowest = moved(builder_, first, std::min<std::int64_t>(stride, 0) * (lanes_ - 1));
  Values words;
  if (mask_ == nullptr) {
    words = load_fields(builder_, lanes_, step, group_.words(),
                        [&](unsigned from, unsigned count) { return load_words(lowest, from, count); });
  } else {
    SmallVector<bool> wanted(group_.words(), true);
    wanted.resize(step, false);
    Type* type = FixedVectorType::get(word_, lanes_ * step);
    words = deinterleave(builder_,
                         tagged(builder_.CreateMaskedLoad(type, lowest, alignment_, span_mask(wanted, stride < 0),
                                                          Constant::getNullValue(type))),
                         step);
    words.truncate(group_.words());
  }
  if (stride < 0)
    for (Value*& word : words) word = builder_.CreateVectorReverse(word);
  return words;
}

void WideWords::store_span(Value* first, std::int64_t stride, Values words) {
  words.resize(static_cast<std::size_t>(std::abs(stride) / group_.word));
  SmallVector<bool> wanted;
  for (Value*& word : words) {
    wanted.push_back(word != nullptr);
    word = word == nullptr ? PoisonValue::get(vector_) : stride < 0 ? builder_.CreateVectorReverse(word) : word;
  }
  Value* lowest = moved(builder_, first, std::min<std::int64_t>(stride, 0) * (lanes_ - 1));
  Value* cells = interleave(builder_, words);
  if (mask_ == nullptr && !is_contained(wanted, false)) {
    tagged(builder_.CreateAlignedStore(cells, lowest, alignment_));
  } else {
    tagged(builder_.CreateMaskedStore(cells, lowest, alignment_, span_mask(wanted, stride < 0)));
  }
}

// Each lane of the first period begins a run of consecutive cells, which the lanes at its place in later periods
// continue.
Value* WideWords::load_repeated() {
  const auto [period, step] = group_.period;
  // A load of an odd length would be cut into many small ones. Two overlap instead.
  const unsigned part = step == 0 ? 1 : bit_floor(lanes_ / period);
  SmallVector<int> picked(lanes_);
  Values runs;
  for (unsigned lane = 0; lane < period; ++lane) {
    Value* address = recompute(builder_, getLoadStorePointerOperand(group_.leader), [&](Value* value) -> Value* {
      const Variance variance = variances_.of(value);
      if (variance.varying) return nullptr;
      Value* first = values_.held(value, copy_);
      if (first->getType()->isPointerTy()) return moved(builder_, first, variance.stride * lane);
      return variance.stride == 0
                 ? first
                 : builder_.CreateAdd(
                       first, ConstantInt::get(first->getType(), static_cast<std::uint64_t>(variance.stride * lane),
                                               true, true));
    });
    const unsigned count = step == 0 ? 1 : static_cast<unsigned>(divideCeil(lanes_ - lane, period));
    const auto start = static_cast<unsigned>(runs.size()) * part;
    runs.push_back(load_words(address, 0, part));
    if (count > part) runs.push_back(load_words(address, count - part, part));
    for (unsigned cell = 0; lane + cell * period < lanes_; ++cell)
      picked[lane + cell * period] = static_cast<int>(start + (step == 0     ? 0
                                                               : cell < part ? cell
                                                                             : cell + 2 * part - count));
  }
  runs.resize(bit_ceil(runs.size()), PoisonValue::get(runs.front()->getType()));
  return builder_.CreateShuffleVector(runs.size() == 1 ? runs.front() : concatenateVectors(builder_, runs), picked);
}

Value* WideWords::load_from_table() {
  const ShortAddress& address = *group_.address;
  const auto cells = static_cast<unsigned>(*table_bytes(address.base) / group_.word);
  Value* table = tagged(
      builder_.CreateAlignedLoad(FixedVectorType::get(word_, cells), values_.held(address.base, copy_), Align(1)));
  Value* index = builder_.CreateFreeze(indices());
  index = builder_.CreateAdd(builder_.CreateMul(index, ConstantInt::get(index->getType(), address.scale / group_.word)),
                             ConstantInt::getSigned(index->getType(), address.displacement / group_.word));
  table = builder_.CreateFreeze(builder_.CreateZExt(table, table->getType()->getWithNewBitWidth(32)));
  return builder_.CreateTrunc(emit_lane_builtin(builder_, LaneBuiltin::Permute, index->getType(), {table, index}),
                              vector_);
}

Values WideWords::load_apart() {
  if (group_.method == Method::Windows) return load_windows();
  if (group_.by_lane && machine_.has(edf::Feature::LaneMoves)) {
    // Addresses that step evenly are better computed in scalars, which LLVM does for a gather.
    return {group_.address || mask_ != nullptr ? load_by_lane()
                                               : tagged(builder_.CreateMaskedGather(vector_, pointers(), alignment_))};
  }
  if (!group_.address || group_.by_lane)
    return {
        tagged(builder_.CreateMaskedGather(vector_, pointers(), alignment_, mask_, Constant::getNullValue(vector_)))};
  Value* base = moved(builder_, values_.held(group_.address->base, copy_), group_.address->displacement);
  Value* mask = mask_ != nullptr ? mask_ : Constant::getAllOnesValue(values_.vector_type(builder_.getInt1Ty()));
  return {tagged(emit_lane_builtin(builder_, LaneBuiltin::Gather, vector_,
                                   {base, indices(), builder_.getInt32(group_.address->scale), mask}))};
}

// They go by way of the stack, since taking them out of the vector would compete with the shuffles for one port.
Values WideWords::lane_addresses() {
  const bool by_index = group_.address && mask_ == nullptr;
  Value* places = by_index ? indices() : harmless_pointers();
  Type* type = places->getType()->getScalarType();
  Value* spilled = emit_local(builder_, places->getType());
  builder_.CreateStore(places, spilled, /*isVolatile=*/true);
  Values addresses;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    Value* place = builder_.CreateLoad(type, builder_.CreateConstGEP1_32(type, spilled, lane));
    addresses.push_back(by_index ? indexed(place) : place);
  }
  return addresses;
}

Value* WideWords::load_by_lane() {
  Value* word = PoisonValue::get(vector_);
  for (const auto& [lane, address] : enumerate(lane_addresses()))
    word = builder_.CreateInsertElement(word, tagged(builder_.CreateAlignedLoad(word_, address, alignment_)), lane);
  return word;
}

Values WideWords::load_windows() {
  const unsigned count = group_.words();
  const unsigned whole = bit_ceil(count);
  SmallVector<Constant*> wanted(count, builder_.getTrue());
  wanted.resize(whole, builder_.getFalse());
  Values windows;
  for (Value* address : lane_addresses()) {
    if (count != whole && machine_.has(edf::Feature::MaskRegisters)) {
      Type* type = FixedVectorType::get(word_, whole);
      windows.push_back(tagged(builder_.CreateMaskedLoad(type, address, alignment_, ConstantVector::get(wanted),
                                                         Constant::getNullValue(type))));
    } else {
      windows.push_back(
          builder_.CreateShuffleVector(load_words(address, 0, count), createSequentialMask(0, count, whole - count)));
    }
  }
  Values words = transpose_windows(builder_, windows);
  words.truncate(count);
  return words;
}

Values WideWords::load_shared(Value* address) {
  Values words;
  for (std::int64_t word = 0; word < group_.words(); ++word)
    words.push_back(builder_.CreateVectorSplat(
        lanes_, tagged(builder_.CreateAlignedLoad(word_, moved(builder_, address, word * group_.word), alignment_))));
  return words;
}

void WideWords::scatter(Value* word) {
  const bool needs_no_mask = group_.by_lane && machine_.has(edf::Feature::LaneMoves);
  tagged(builder_.CreateMaskedScatter(word, needs_no_mask ? harmless_pointers() : pointers(), alignment_,
                                      needs_no_mask ? nullptr : mask_));
}

void WideWords::append(Value* word) {
  const Value* ticket = ticket_of(*group_.leader, variances_);
  Value* first = recompute(builder_, getLoadStorePointerOperand(group_.leader), [&](Value* value) {
    return value == ticket                ? values_.first_ticket(ticket, copy_)
           : variances_.of(value).varying ? nullptr
                                          : values_.held(value, copy_);
  });
  if (mask_ == nullptr) return store_span(first, group_.word, {word});
  const unsigned dwords = std::max(group_.word / 4, 1U);
  const unsigned lanes = std::min(lanes_, machine_.vector_bytes / 4 / dwords);
  Type* padded = FixedVectorType::get(builder_.getIntNTy(32 * dwords), lanes);
  for (unsigned from = 0; from < lanes_; from += lanes) {
    const auto piece = [&](Value* whole) {
      return builder_.CreateShuffleVector(whole, createSequentialMask(from, lanes, 0));
    };
    Value* mask = piece(mask_);
    Value* cells = builder_.CreateBitCast(builder_.CreateZExt(piece(word), padded),
                                          FixedVectorType::get(builder_.getInt32Ty(), lanes * dwords));
    cells = emit_lane_builtin(builder_, LaneBuiltin::Compress, cells->getType(),
                              {cells, builder_.CreateShuffleVector(mask, createReplicatedMask(dwords, lanes))});
    cells = builder_.CreateTrunc(builder_.CreateBitCast(cells, padded), FixedVectorType::get(word_, lanes));
    Value* count = builder_.CreateZExt(
        builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, builder_.CreateBitCast(mask, builder_.getIntNTy(lanes))),
        builder_.getInt64Ty());
    tagged(builder_.CreateMaskedStore(cells, first, alignment_, first_lanes(builder_, lanes, count)));
    first = builder_.CreateGEP(word_, first, count);
  }
}

Values WideWords::by_guess(function_ref<Values(Value*)> likely, function_ref<Values()> otherwise) {
  Value* index = builder_.CreateFreeze(indices());
  Value* first = values_.first_active(index, mask_);
  Value* steps =
      builder_.CreateMul(builder_.CreateStepVector(index->getType()),
                         ConstantInt::getSigned(index->getType(), *group_.likely_stride / group_.address->scale));
  Value* differs = builder_.CreateICmpNE(index, builder_.CreateAdd(builder_.CreateVectorSplat(lanes_, first), steps));
  Value* holds = builder_.CreateNot(values_.any({mask_ != nullptr ? builder_.CreateAnd(differs, mask_) : differs}));
  if (mask_ != nullptr) holds = builder_.CreateAnd(holds, values_.any({mask_}));
  return emit_choice(builder_, holds, [&] { return likely(indexed(first)); }, otherwise);
}

}  // namespace vcc::compiler
