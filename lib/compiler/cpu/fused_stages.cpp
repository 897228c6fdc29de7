#include "compiler/cpu/fused_stages.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/cpu/windows.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// In windows: scratch tensors of less stay in the cache anyway, and a step that needs more does not.
constexpr std::uint64_t least_fused_windows = 4;
constexpr std::uint64_t largest_step_windows = 4;

constexpr std::uint64_t rows_for_each_repeated = 8;
constexpr std::uint64_t wanted_steps = 64;
constexpr std::uint64_t least_tasks = 4;

class StageWriter {
 public:
  StageWriter(Builder& builder, const Pipeline& pipeline, ArrayRef<Function*> bodies, ArrayRef<CalledRegion> stages,
              const Schedule& schedule)
      : builder_(builder),
        pipeline_(pipeline),
        stages_(stages),
        schedule_(schedule),
        windows_(builder, pipeline, bodies),
        rows_(stages.back().region.count(stages.back().region.first_axis())) {}

  Value* suits(const edf::Signature* signature) {
    Value* holds = windows_.are_rows_apart;
    for (const CalledRegion& stage : stages_) holds = builder_.CreateAnd(stage.can_run(builder_, signature), holds);
    Value* bytes = number(0);
    for (const Pipeline::Scratch& tensor : pipeline_.scratch)
      bytes = builder_.CreateAdd(bytes, tensor.allocation->getArgOperand(1));
    holds = builder_.CreateAnd(builder_.CreateICmpUGE(bytes, number(least_fused_windows * schedule_.window)), holds);
    const Values found = emit_choice(
        builder_, holds, [&] { return size_tasks(); }, [&] { return Values{builder_.getFalse(), rows_, rows_}; });
    step_rows_ = found[1];
    task_rows_ = found[2];
    return found[0];
  }

  void write(const Emission& emission) const {
    emission.for_each_unit(builder_, schedule_, "fused", emit_divide_up(builder_, rows_, task_rows_),
                           number(schedule_.task_work), [&](Value* task) {
                             Value* begin = builder_.CreateMul(task, task_rows_);
                             Value* end = emit_min(builder_, builder_.CreateAdd(begin, task_rows_), rows_);
                             const Values buffers = reserve_buffers(begin, end);
                             for_each_step(begin, end, [&](Value* state, Value* first, Value* after) {
                               write_step(state, buffers, first, after);
                             });
                           });
  }

 private:
  Value* number(std::uint64_t value) const { return builder_.getInt64(value); }

  Value* bytes_for(Value* begin, Value* count) const {
    Value* state = windows_.new_state();
    windows_.advance(state, begin, emit_min(builder_, builder_.CreateAdd(begin, count), rows_));
    Value* bytes = number(0);
    for (const auto& [tensor, layout] : zip(pipeline_.scratch, windows_.layouts))
      bytes = builder_.CreateAdd(bytes, builder_.CreateMul(windows_.held_rows(state, tensor.writer), layout.row_bytes));
    return bytes;
  }

  // Whether fusion pays, the rows of a step and those of a task. A few steps speak for all, since only speed depends on
  // this.
  Values size_tasks() const {
    Value* row_bytes = number(0);
    for (const Windows::Layout& layout : windows_.layouts) row_bytes = builder_.CreateAdd(row_bytes, layout.row_bytes);
    Value* step = builder_.CreateUDiv(number(schedule_.window), row_bytes);
    step = emit_max(builder_, emit_min(builder_, step, builder_.CreateUDiv(rows_, number(wanted_steps))), number(1));
    Value* granule = number(static_cast<std::uint64_t>(schedule_.granule[stages_.back().region.first_axis()]));
    step = builder_.CreateMul(emit_divide_up(builder_, step, granule), granule);

    Value* middle = builder_.CreateLShr(rows_, 1);
    Value* one_step = bytes_for(middle, step);
    Value* added =
        emit_max(builder_, builder_.CreateSub(bytes_for(middle, builder_.CreateShl(step, 1)), one_step), number(1));
    Value* repeated = emit_max(builder_, builder_.CreateSub(one_step, added), number(0));
    Value* steps = emit_divide_up(builder_, builder_.CreateMul(repeated, number(rows_for_each_repeated)), added);
    Value* task_rows = builder_.CreateMul(emit_max(builder_, emit_min(builder_, steps, rows_), number(1)), step);

    Value* largest = emit_max(builder_, one_step, bytes_for(number(0), step));
    largest =
        emit_max(builder_, largest, bytes_for(emit_max(builder_, builder_.CreateSub(rows_, step), number(0)), step));
    Value* fits = builder_.CreateICmpULE(largest, number(largest_step_windows * schedule_.window));
    return {
        builder_.CreateAnd(builder_.CreateICmpULE(task_rows, builder_.CreateUDiv(rows_, number(least_tasks))), fits),
        step, task_rows};
  }

  void for_each_step(Value* begin, Value* end,
                     function_ref<void(Value* state, Value* first, Value* after)> body) const {
    Value* state = windows_.new_state();
    emit_for(builder_, begin, end, step_rows_, [&](Value* first) {
      Value* after = emit_min(builder_, builder_.CreateAdd(first, step_rows_), end);
      windows_.advance(state, first, after);
      body(state, first, after);
    });
  }

  // One for each scratch tensor. A first walk through the steps shows how large the windows get.
  Values reserve_buffers(Value* begin, Value* end) const {
    Type* index = builder_.getInt64Ty();
    Values most_rows;
    for (std::size_t count = 0; count < pipeline_.scratch.size(); ++count)
      builder_.CreateStore(number(0), most_rows.emplace_back(emit_local(builder_, index)));
    for_each_step(begin, end, [&](Value* state, Value*, Value*) {
      for (const auto& [tensor, most] : zip(pipeline_.scratch, most_rows)) {
        Value* held = windows_.held_rows(state, tensor.writer);
        builder_.CreateStore(emit_max(builder_, builder_.CreateLoad(index, most), held), most);
      }
    });
    Values buffers;
    Value* bytes = number(0);
    for (const auto& [layout, most] : zip(windows_.layouts, most_rows)) {
      buffers.push_back(bytes);
      Value* size = emit_whole_lines(builder_, builder_.CreateMul(builder_.CreateLoad(index, most), layout.row_bytes));
      bytes = builder_.CreateAdd(bytes, builder_.CreateAdd(size, number(edf::cache_line)));
    }
    Value* memory = emit_scratch(builder_, bytes);
    for (Value*& buffer : buffers) buffer = builder_.CreatePtrAdd(memory, buffer);
    return buffers;
  }

  Value* address_of(const Windows::Layout& layout, Value* row) const {
    return builder_.CreateAdd(layout.origin, builder_.CreateMul(row, layout.row_bytes));
  }

  // How far a tensor's addresses move when its window starts at this row. That is whole cache lines, so alignments
  // hold.
  Value* shift_of(const Windows::Layout& layout, Value* buffer, Value* first_row) const {
    Value* line = builder_.CreateAnd(address_of(layout, first_row), ~(edf::cache_line - 1));
    return builder_.CreateSub(builder_.CreatePtrToInt(buffer, builder_.getInt64Ty()), line);
  }

  void write_step(Value* state, ArrayRef<Value*> buffers, Value* first, Value* after) const {
    DenseMap<const Value*, Value*> shifts;
    for (const auto& [tensor, layout, buffer] : zip(pipeline_.scratch, windows_.layouts, buffers)) {
      Value* first_row = windows_.get(state, tensor.writer, Windows::First);
      Value* kept = builder_.CreateSub(windows_.get(state, tensor.writer, Windows::KeptEnd), first_row);
      Value* shift = shifts[tensor.allocation] = shift_of(layout, buffer, first_row);
      Value* old_shift = shift_of(layout, buffer, windows_.get(state, tensor.writer, Windows::OldFirst));
      Value* start = address_of(layout, first_row);
      Value* to = moved(start, shift);
      builder_.CreateMemMove(to, {}, moved(start, old_shift), {}, builder_.CreateMul(kept, layout.row_bytes));
    }
    for (const auto& [position, stage] : enumerate(stages_)) {
      Values captures = stage.region.captures();
      for (Value*& capture : captures)
        if (Value* shift = capture->getType()->isPointerTy() ? shifts.lookup(getUnderlyingObject(capture, 0)) : nullptr)
          capture = moved(builder_.CreatePtrToInt(capture, builder_.getInt64Ty()), shift);
      if (&stage == &stages_.back()) return stage.call(builder_, first, after, captures, true);
      const auto [begin, end] = windows_.new_rows(state, position);
      emit_if(builder_, builder_.CreateICmpSLT(begin, end), [&] { stage.call(builder_, begin, end, captures, false); });
    }
  }

  Value* moved(Value* address, Value* shift) const {
    return builder_.CreateIntToPtr(builder_.CreateAdd(address, shift), builder_.getPtrTy());
  }

  Builder& builder_;
  const Pipeline& pipeline_;
  ArrayRef<CalledRegion> stages_;
  const Schedule& schedule_;
  Windows windows_;
  Value* rows_;
  Value* step_rows_ = nullptr;
  Value* task_rows_ = nullptr;
};

}  // namespace

void emit_fused_stages(const Pipeline& pipeline, ArrayRef<Function*> bodies, ArrayRef<CalledRegion> stages,
                       const Schedule& schedule, const Emission& emission) {
  CallInst& last = pipeline.stages.back().call();
  for (const Region& stage : drop_end(pipeline.stages)) stage.call().moveBefore(last.getIterator());
  std::optional<StageWriter> writer;
  emit_in_place_of(
      pipeline.stages.front().call(), last,
      [&](Builder& builder) {
        return writer.emplace(builder, pipeline, bodies, stages, schedule).suits(emission.signature);
      },
      [&](Builder&) { writer->write(emission); });
}

}  // namespace vcc::compiler
