#include "compiler/cpu/lane_box.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include <numeric>

#include "compiler/ir/hoist.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/widen/shuffles.hpp"
#include "edf/machine.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// A reduction's running values: one for each lane of each part.
class Accumulators {
 public:
  Accumulators(Builder& builder, const Region& region, const LaneBody& body, const Schedule& schedule,
               const BoxFrame& frame)
      : builder_(builder),
        region_(region),
        body_(body),
        parts_(schedule.interleave),
        options_(widen_options(schedule, *body.machine)),
        frame_(frame),
        traits_(region.traits()) {
    if (body.merge == nullptr) return;
    storage_ = emit_local_bytes(builder, parts_ * step(), Align(edf::cache_line));
    for (const Field& field : body.fields) {
      Value* identity = builder.CreateAlignedLoad(field.type, in_scalar(frame.total, field), Align(1));
      for (unsigned part = 0; part < parts_; ++part)
        store(builder.CreateVectorSplat(body.lanes, identity), of_part(part), field);
    }
  }

  Value* pointer() const { return storage_ != nullptr ? storage_ : frame_.total; }
  std::uint64_t step() const { return traits_.total_size * body_.lanes; }

  // Merges the parts, then halves of the vector. Every lane always holds a real value, so the user's operation is safe.
  void fold_into_total() {
    if (storage_ == nullptr) return;
    Function* merge = widen(*body_.merge, Grid{body_.lanes}, options_);
    const auto merge_parts = [&](Value* into, Value* from) {
      builder_.CreateCall(merge, to_vector(concat<Value* const>(std::array{into, from}, frame_.captures)));
    };
    for (unsigned distance = 1; distance < parts_; distance *= 2)
      for (unsigned part = 0; part + distance < parts_; part += 2 * distance)
        merge_parts(of_part(part), of_part(part + distance));

    Value* swapped = emit_local_bytes(builder_, step(), Align(edf::cache_line));
    for (unsigned distance = body_.lanes / 2; distance != 0; distance /= 2) {
      SmallVector<int> partners;
      for (unsigned lane = 0; lane < body_.lanes; ++lane) partners.push_back(static_cast<int>(lane ^ distance));
      for (const Field& field : body_.fields)
        store(builder_.CreateShuffleVector(load(field), partners), swapped, field);
      merge_parts(storage_, swapped);
    }
    Value* result = emit_local_bytes(builder_, traits_.total_size, traits_.total_alignment);
    for (const Field& field : body_.fields)
      builder_.CreateAlignedStore(builder_.CreateExtractElement(load(field), std::uint64_t{0}),
                                  in_scalar(result, field), Align(1));
    call_merge(builder_, region_, frame_.total, result, frame_.captures);
  }

 private:
  Value* of_part(unsigned part) { return builder_.CreatePtrAdd(storage_, builder_.getInt64(part * step())); }
  Value* in_scalar(Value* value, const Field& field) { return field_address(builder_, value, field, 1); }

  Value* load(const Field& field) {
    return builder_.CreateAlignedLoad(FixedVectorType::get(field.type, body_.lanes),
                                      field_address(builder_, storage_, field, body_.lanes), Align(1));
  }
  void store(Value* lanes, Value* into, const Field& field) {
    builder_.CreateAlignedStore(lanes, field_address(builder_, into, field, body_.lanes), Align(1));
  }

  Builder& builder_;
  const Region& region_;
  const LaneBody& body_;
  unsigned parts_;
  WidenOptions options_;
  const BoxFrame& frame_;
  RegionTraits traits_;
  Value* storage_ = nullptr;
};

class RowWriter {
 public:
  RowWriter(Builder& builder, const LaneBody& body, const Schedule& schedule, const BoxFrame& frame,
            const Accumulators& accumulators)
      : builder_(builder),
        body_(body),
        schedule_(schedule),
        rows_(schedule.form == Form::Tile ? 1 : schedule.rows),
        width_(schedule.width()),
        frame_(frame),
        partial_(accumulators.pointer()),
        partial_step_(static_cast<std::int64_t>(accumulators.step())) {
    if (schedule.stream != 0) streaming_ = builder.getFalse();
    for (Function* function : {body.steady, body.together}) {
      if (schedule.stream == 0 || function == nullptr) continue;
      for (StoreInst* store : body.streamable_stores(*function)) {
        if (function == body.steady && streamed_ == nullptr) streamed_ = store;
        store->setMetadata(LLVMContext::MD_nontemporal,
                           MDNode::get(builder.getContext(), ConstantAsMetadata::get(builder.getInt32(1))));
        streaming_ = builder.CreateICmpUGE(frame.iterations, builder.getInt64(schedule.stream / access_size(*store)));
      }
    }
    if (body.masked != nullptr)
      masked_ = widen(*body.masked, body.grid(1), widen_options(schedule, *body.machine, Extra::Mask));
  }

  unsigned together() const { return rows_; }

  // The row at `indices`, and those after it that run with it.
  void write_rows(const PerAxis<Value*>& indices) {
    indices_ = indices;
    const Span row{frame_.begin[body_.axis], frame_.end[body_.axis]};
    Span in_lanes = narrow(builder_, row, body_.masked_range, arguments(row.begin, partial_));
    Span steady = narrow(builder_, in_lanes, body_.steady_range, arguments(row.begin, partial_));
    steady.begin = aligned_begin(steady);
    steady.end = whole_steps_end(builder_, steady, width_);
    if (streamed_ != nullptr) steady = in_whole_lines(steady);
    if (masked_ == nullptr) in_lanes = steady;
    if (streamed_ != nullptr) prefetch_outputs({steady.end, row.end});

    // Two trips, for the edges before the steady state and after it, so that each kind of code is there once.
    emit_for(builder_, builder_.getInt64(0), builder_.getInt64(2), 1, [&](Value* side) {
      Value* before = builder_.CreateIsNull(side);
      const auto between = [&](Span outer, Span inner) {
        return Span{builder_.CreateSelect(before, outer.begin, inner.end),
                    builder_.CreateSelect(before, inner.begin, outer.end)};
      };
      for_each_row([&] {
        if (masked_ == nullptr || body_.masked_range != nullptr) write_scalar(between(row, in_lanes));
        if (masked_ != nullptr) write_masked(between(in_lanes, steady));
      });
      emit_if(builder_, before, [&] {
        if (rows_ == 1) return write_steady(steady, 1);
        Value* first = indices_[*body_.row_axis];
        const Span middle = narrow(builder_, {first, builder_.CreateNSWAdd(first, row_count())}, body_.together_range,
                                   arguments(row.begin, partial_));
        emit_if(
            builder_, builder_.CreateICmpEQ(builder_.CreateSub(middle.end, middle.begin), builder_.getInt64(rows_)),
            [&] { write_steady(steady, rows_); }, [&] { for_each_row([&] { write_steady(steady, 1); }); });
      });
    });
  }

  // In place of write_rows, for a row that has no edges, and has a constant length.
  void write_whole_strip(const PerAxis<Value*>& indices, std::int64_t length) {
    indices_ = indices;
    const auto at = [&](std::int64_t position) {
      return builder_.CreateNSWAdd(frame_.begin[body_.axis], builder_.getInt64(position));
    };
    const std::int64_t filled = length - length % width_;
    if (filled != 0) write_steady({at(0), at(filled)}, 1);
    if (filled == length) return;
    if (masked_ != nullptr) return write_masked({at(filled), at(length)});
    write_scalar({at(filled), at(length)});
  }

  // Streaming stores are not ordered with the store that tells another thread that the task is done.
  void finish() {
    if (streaming_ != nullptr)
      emit_if(builder_, streaming_, [&] { builder_.CreateFence(AtomicOrdering::SequentiallyConsistent); });
  }

 private:
  SmallVector<Value*> arguments(Value* index, Value* partial, Value* extra = nullptr) const {
    SmallVector<Value*> all(indices_.begin(), indices_.end());
    all[body_.axis] = index;
    all.push_back(partial);
    all.append(frame_.captures);
    if (extra != nullptr) all.push_back(extra);
    return all;
  }

  // How many cells after `index` a store is first aligned to `bytes`. Null if its address cannot be known beforehand.
  Value* cells_to_alignment(StoreInst& store, Value* index, std::uint64_t bytes) {
    Value* address = Hoister(builder_, arguments(index, partial_)).hoist(store.getPointerOperand());
    if (address == nullptr) return nullptr;
    Value* gap = builder_.CreateNeg(builder_.CreatePtrToInt(builder_.CreateFreeze(address), builder_.getInt64Ty()));
    return builder_.CreateUDiv(builder_.CreateAnd(gap, bytes - 1), builder_.getInt64(access_size(store)));
  }

  // Where the row's first store is aligned.
  Value* aligned_begin(Span span) {
    const auto stores = body_.row_stores(*body_.steady);
    if (stores.empty() || schedule_.align == 0) return span.begin;
    Value* skipped = cells_to_alignment(*stores.front(), span.begin,
                                        std::min(access_size(*stores.front()) * body_.lanes, edf::cache_line));
    if (skipped == nullptr) return span.begin;
    Value* long_enough =
        builder_.CreateICmpSGE(builder_.CreateSub(span.end, span.begin), builder_.getInt64(schedule_.align));
    return builder_.CreateAdd(span.begin, builder_.CreateSelect(long_enough, skipped, builder_.getInt64(0)));
  }

  // A line that is part streamed and part cached goes to memory in pieces, which made a stencil 4 times slower.
  Span in_whole_lines(Span span) {
    const std::uint64_t size = access_size(*streamed_);
    if (size * body_.lanes >= edf::cache_line || body_.merge != nullptr) return span;
    Value* skipped = cells_to_alignment(*streamed_, span.begin, edf::cache_line);
    if (skipped == nullptr) return span;
    Span lines{emit_min(builder_, builder_.CreateAdd(span.begin, skipped), span.end), span.end};
    lines.end = whole_steps_end(builder_, lines, std::lcm(width_, static_cast<unsigned>(edf::cache_line / size)));
    return {builder_.CreateSelect(streaming_, lines.begin, span.begin),
            builder_.CreateSelect(streaming_, lines.end, span.end)};
  }

  // The end of a streamed row goes through the cache. No pattern leads the processor to its lines, so each would stall.
  void prefetch_outputs(Span span) {
    const auto cells_per_line = static_cast<std::int64_t>(edf::cache_line / access_size(*streamed_));
    Value* end = builder_.CreateSelect(streaming_, span.end, span.begin);
    emit_for(builder_, span.begin, end, cells_per_line, [&](Value* index) {
      if (Value* address = Hoister(builder_, arguments(index, partial_)).hoist(streamed_->getPointerOperand()))
        builder_.CreateIntrinsic(
            builder_.getVoidTy(), Intrinsic::prefetch,
            {builder_.CreateFreeze(address), builder_.getInt32(1), builder_.getInt32(3), builder_.getInt32(1)});
    });
  }

  void write_scalar(Span span) {
    emit_for(builder_, span.begin, span.end, 1,
             [&](Value* index) { builder_.CreateCall(body_.scalar.function, arguments(index, frame_.total)); });
  }

  void write_masked(Span span) {
    emit_for(builder_, span.begin, span.end, body_.lanes, [&](Value* index) {
      builder_.CreateCall(
          masked_, arguments(index, partial_, first_lanes(builder_, body_.lanes, builder_.CreateSub(span.end, index))));
    });
  }

  void write_steady(Span span, unsigned rows) {
    WidenOptions options =
        widen_options(schedule_, *body_.machine, streaming_ != nullptr ? Extra::Streaming : Extra::None);
    options.prefetch = schedule_.prefetch;
    options.transposed_prefetch = schedule_.transposed_prefetch;
    Function* wide = widen(rows > 1 ? *body_.together : *body_.steady,
                           body_.grid(schedule_.interleave, rows, partial_step_), options);
    emit_for(builder_, span.begin, span.end, width_,
             [&](Value* index) { builder_.CreateCall(wide, arguments(index, partial_, streaming_)); });
  }

  Value* row_count() const {
    return emit_min(builder_, builder_.CreateSub(frame_.end[*body_.row_axis], indices_[*body_.row_axis]),
                    builder_.getInt64(rows_));
  }

  void for_each_row(function_ref<void()> write) {
    if (rows_ == 1) return write();
    Value* first = indices_[*body_.row_axis];
    emit_for(builder_, builder_.getInt64(0), row_count(), 1, [&](Value* row) {
      indices_[*body_.row_axis] = builder_.CreateNSWAdd(first, row);
      write();
    });
    indices_[*body_.row_axis] = first;
  }

  Builder& builder_;
  const LaneBody& body_;
  const Schedule& schedule_;
  unsigned rows_;  // that run together
  unsigned width_;
  const BoxFrame& frame_;
  Value* partial_;
  std::int64_t partial_step_;
  Value* streaming_ = nullptr;
  StoreInst* streamed_ = nullptr;
  Function* masked_ = nullptr;
  PerAxis<Value*> indices_{};
};

}  // namespace

WidenOptions widen_options(const Schedule& schedule, const edf::Machine& machine, Extra extra) {
  return {machine, extra, schedule.skip, schedule.speculate};
}

Span narrow(Builder& builder, Span span, Function* range, ArrayRef<Value*> arguments) {
  if (range == nullptr) return span;
  Value* ends = builder.CreateCall(range, arguments);
  Value* begin = emit_min(builder, emit_max(builder, builder.CreateExtractValue(ends, 0), span.begin), span.end);
  return {begin, emit_max(builder, emit_min(builder, builder.CreateExtractValue(ends, 1), span.end), begin)};
}

Value* whole_steps_end(Builder& builder, Span span, unsigned step) {
  return builder.CreateSub(span.end,
                           builder.CreateURem(builder.CreateSub(span.end, span.begin), builder.getInt64(step)));
}

Box lane_box(const Region& region, const LaneBody& body, const Schedule& schedule) {
  Builder builder(region.call().getContext());
  BoxFrame frame(builder, region);
  Accumulators accumulators(builder, region, body, schedule, frame);
  RowWriter rows(builder, body, schedule, frame, accumulators);

  Box box{frame.function};
  std::rotate(box.split_order.begin() + body.axis, box.split_order.begin() + body.axis + 1, box.split_order.end());
  const auto step = [&](unsigned axis) { return axis == body.row_axis ? rows.together() : 1; };

  const unsigned outer = box.split_order[0];
  const unsigned inner = box.split_order[1];
  PerAxis<Value*> indices{};
  const auto for_each_row = [&](function_ref<void()> write) {
    emit_for(builder, frame.begin[outer], frame.end[outer], step(outer), [&](Value* i) {
      emit_for(builder, frame.begin[inner], frame.end[inner], step(inner), [&](Value* j) {
        indices[outer] = i;
        indices[inner] = j;
        write();
      });
    });
  };
  const auto with_edges = [&] { for_each_row([&] { rows.write_rows(indices); }); };
  const std::int64_t length = body.scalar.lengths[body.axis];
  for_each_strip(builder, body.scalar, frame, [&] {
    if (!schedule.whole_strips) return with_edges();
    Value* is_whole =
        builder.CreateICmpEQ(builder.CreateSub(frame.end[body.axis], frame.begin[body.axis]), builder.getInt64(length));
    emit_if(builder, is_whole, [&] { for_each_row([&] { rows.write_whole_strip(indices, length); }); }, with_edges);
  });
  rows.finish();
  accumulators.fold_into_total();
  builder.CreateRetVoid();
  return box;
}

}  // namespace vcc::compiler
