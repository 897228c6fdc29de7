#include "compiler/cpu/tile_box.hpp"

#include "compiler/cpu/emission.hpp"
#include "compiler/cpu/lane_box.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/widen/shuffles.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Widening does each operation for the whole tile before the next, so the values between would not fit the registers
// that the sums leave. This moves each down to its first use.
void compute_late(Function& tile) {
  for (BasicBlock& block : tile) {
    for (Instruction* instruction : to_vector(make_pointer_range(reverse(block)))) {
      if (!is_pure(*instruction) || !instruction->getType()->isVectorTy()) continue;
      Instruction* first = nullptr;
      for (User* user : instruction->users())
        if (auto* use = cast<Instruction>(user);
            use->getParent() == &block && !isa<PHINode>(use) && (first == nullptr || use->comesBefore(first)))
          first = use;
      if (first != nullptr) instruction->moveBefore(first->getIterator());
    }
  }
}

class Tiler {
 public:
  Tiler(Builder& builder, const BoxFrame& frame, const LaneBody& body, const Schedule& schedule)
      : builder_(builder),
        frame_(frame),
        region_captures_(frame.captures),
        body_(body),
        schedule_(schedule),
        parts_(schedule.interleave),
        rows_(schedule.rows),
        packing_(body.packing),
        row_axis_(*body.row_axis),
        outer_axis_(region_axes - body.axis - row_axis_) {}

  unsigned outer_axis() const { return outer_axis_; }

  void write_plane(Value* outer, const Box& by_rows) {
    outer_ = outer;
    const Span columns{frame_.begin[body_.axis], frame_.end[body_.axis]};
    const Span rows{frame_.begin[row_axis_], frame_.end[row_axis_]};
    Value* tiled_rows_end = whole_steps_end(builder_, rows, rows_);

    Value* worthwhile = builder_.CreateICmpNE(tiled_rows_end, rows.begin);
    if (packing_) {
      buffer_bytes_ = count_packed_bytes(rows.begin, columns.begin);
      worthwhile =
          builder_.CreateAnd(worthwhile, builder_.CreateICmpULE(buffer_bytes_, builder_.getInt64(schedule_.pack)));
    }
    Span tiled{builder_.CreateSelect(worthwhile, columns.begin, columns.end), columns.end};
    for (Function* range : {body_.masked_range, body_.steady_range})
      tiled = narrow(builder_, tiled, range, arguments(rows.begin, columns.begin, frame_.total));
    Value* panels_end = whole_steps_end(builder_, tiled, parts_ * body_.lanes);
    emit_if(builder_, builder_.CreateICmpSLT(tiled.begin, panels_end),
            [&] { write_panels({tiled.begin, panels_end}, rows, tiled_rows_end); });
    if (body_.masked != nullptr) {
      write_narrow_panels({panels_end, tiled.end}, {rows.begin, tiled_rows_end});
    } else {
      tiled.end = panels_end;
    }

    // What is left: the columns on each side, and the last rows of the narrow panels.
    emit_for(builder_, builder_.getInt64(0), builder_.getInt64(3), 1, [&](Value* piece) {
      const auto pick = [&](Value* first, Value* second, Value* third) {
        return builder_.CreateSelect(
            builder_.CreateIsNull(piece), first,
            builder_.CreateSelect(builder_.CreateICmpEQ(piece, builder_.getInt64(1)), second, third));
      };
      PerAxis<Value*> begin =
          indices(pick(rows.begin, rows.begin, tiled_rows_end), pick(columns.begin, tiled.end, panels_end));
      PerAxis<Value*> end = indices(rows.end, pick(tiled.begin, columns.end, tiled.end));
      end[outer_axis_] = builder_.CreateNSWAdd(outer, builder_.getInt64(1));
      Value* has_cells = builder_.CreateAnd(builder_.CreateICmpSLT(begin[row_axis_], end[row_axis_]),
                                            builder_.CreateICmpSLT(begin[body_.axis], end[body_.axis]));
      emit_if(builder_, has_cells,
              [&] { call_box(builder_, by_rows, {begin, end, builder_.getInt64(0), frame_.total, region_captures_}); });
    });
  }

 private:
  PerAxis<Value*> indices(Value* row, Value* column) const {
    PerAxis<Value*> all{};
    all[outer_axis_] = outer_;
    all[row_axis_] = row;
    all[body_.axis] = column;
    return all;
  }

  SmallVector<Value*> arguments(Value* row, Value* column, Value* buffer) const {
    return to_vector_of<Value*>(concat<Value* const>(indices(row, column), std::array{buffer}, frame_.captures));
  }

  Value* count_packed_bytes(Value* row, Value* column) {
    Value* trips = emit_local(builder_, builder_.getInt64Ty());
    builder_.CreateStore(builder_.getInt64(0), trips);
    builder_.CreateCall(packing_->count, arguments(row, column, trips));
    return builder_.CreateMul(builder_.CreateLoad(builder_.getInt64Ty(), trips),
                              builder_.getInt64(parts_ * packing_->part_bytes));
  }

  Grid grid(unsigned parts, unsigned rows) const {
    return body_.grid(parts, rows, packing_ ? static_cast<std::int64_t>(packing_->part_bytes) : 0);
  }

  void write_packing(Value* row, Value* column, Value* buffer) {
    const unsigned together = schedule_.pack_interleave;
    Function* pack = widen(*packing_->pack, grid(together, 1), widen_options(schedule_, *body_.machine));
    emit_for(builder_, builder_.getInt64(0), builder_.getInt64(parts_), together, [&](Value* part) {
      const auto times = [&](std::uint64_t size) { return builder_.CreateNSWMul(part, builder_.getInt64(size)); };
      builder_.CreateCall(pack, arguments(row, builder_.CreateNSWAdd(column, times(body_.lanes)),
                                          builder_.CreatePtrAdd(buffer, times(packing_->part_bytes))));
    });
  }

  void write_panels(Span columns, Span rows, Value* tiled_rows_end) {
    Value* buffer = frame_.total;
    if (packing_) buffer = emit_scratch(builder_, buffer_bytes_);
    emit_for(builder_, columns.begin, columns.end, parts_ * body_.lanes, [&](Value* column) {
      if (packing_) write_packing(rows.begin, column, buffer);
      for (const auto& [span, step] :
           {std::pair{Span{rows.begin, tiled_rows_end}, rows_}, {Span{tiled_rows_end, rows.end}, 1}}) {
        Function* tile = widen(packing_ ? *packing_->tile : *body_.steady, grid(parts_, step),
                               widen_options(schedule_, *body_.machine));
        compute_late(*tile);
        emit_for(builder_, span.begin, span.end, step,
                 [&](Value* row) { builder_.CreateCall(tile, arguments(row, column, buffer)); });
      }
    });
  }

  void write_narrow_panels(Span columns, Span rows) {
    Function* tile = widen(*body_.steady, body_.grid(1, rows_), widen_options(schedule_, *body_.machine, Extra::Mask));
    emit_for(builder_, columns.begin, columns.end, body_.lanes, [&](Value* column) {
      Value* mask = first_lanes(builder_, body_.lanes, builder_.CreateSub(columns.end, column));
      emit_for(builder_, rows.begin, rows.end, rows_, [&](Value* row) {
        SmallVector<Value*> operands = arguments(row, column, frame_.total);
        operands.push_back(mask);
        builder_.CreateCall(tile, operands);
      });
    });
  }

  Builder& builder_;
  const BoxFrame& frame_;
  SmallVector<Value*> region_captures_;  // without the origins that the frame has inside a strip
  const LaneBody& body_;
  const Schedule& schedule_;
  unsigned parts_;
  unsigned rows_;
  const std::optional<Packing>& packing_;
  unsigned row_axis_;
  unsigned outer_axis_;
  Value* outer_ = nullptr;
  Value* buffer_bytes_ = nullptr;
};

}  // namespace

Box tile_box(const Region& region, const LaneBody& body, const Schedule& schedule, const Box& by_rows) {
  Builder builder(region.call().getContext());
  BoxFrame frame(builder, region);
  Tiler tiler(builder, frame, body, schedule);
  const unsigned outer = tiler.outer_axis();
  for_each_strip(builder, body.scalar, frame, [&] {
    emit_for(builder, frame.begin[outer], frame.end[outer], 1,
             [&](Value* index) { tiler.write_plane(index, by_rows); });
  });
  builder.CreateRetVoid();

  Box box{frame.function};
  box.split_order = {outer, body.axis, *body.row_axis};
  return box;
}

}  // namespace vcc::compiler
