// A block takes a square of iterations, with neighbouring threads along its rows. The cells that lie along its columns
// pass through shared memory, and the threads turn round to load those before the body, and to store them after it.
#include "compiler/gpu/kernels.hpp"
#include "compiler/gpu/rows.hpp"
#include "compiler/ir/hoist.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

constexpr unsigned transposing_threads = edf::tile_side * edf::tile_side;

class Transposer {
 public:
  explicit Transposer(const KernelRequest& request, const std::string& name)
      : body_(*request.body.flat),
        streams_(find_transposed_streams(body_)),
        builder_(body_.getContext()),
        frame_(builder_, request.row, name, transposing_threads) {
    for (const Stream& stream : streams_)
      stages_.push_back(shared_memory(*body_.getParent(), transposing_stage_bytes(stream)));
  }

  std::uint64_t write() && {
    const auto move = [&](bool is_load) {
      for_each_iteration(true, [&](const Values& arguments, Value* place) {
        for (const auto& [position, stream] : enumerate(streams_))
          if (is_load ? stream.loads() : stream.stores())
            move_cell(stream, Hoister(builder_, arguments).hoist(stream.address()), staged(position, place), is_load);
      });
    };
    if (any_of(streams_, std::mem_fn(&Stream::loads))) {
      move(true);
      emit_block_barrier(builder_);
    }
    Function* on_cells = with_cells_given(body_, streams_);
    for_each_iteration(false, [&](Values arguments, Value* place) {
      for (std::size_t position = 0; position < streams_.size(); ++position)
        arguments.push_back(staged(position, place));
      builder_.CreateCall(on_cells, arguments);
    });
    if (any_of(streams_, std::mem_fn(&Stream::stores))) {
      emit_block_barrier(builder_);
      move(false);
    }
    return frame_.finish();
  }

 private:
  Value* plus(Value* left, Value* right) { return builder_.CreateAdd(left, right, "", true, true); }
  Value* times(Value* left, std::uint64_t right) {
    return builder_.CreateMul(left, builder_.getInt64(right), "", true, true);
  }
  Value* staged(std::size_t position, Value* place) {
    return builder_.CreateInBoundsPtrAdd(stages_[position], times(place, streams_[position].size()));
  }

  void move_cell(const Stream& stream, Value* in_memory, Value* in_stage, bool is_load) {
    for (unsigned field = 0; field < stream.fields.size(); ++field) {
      const auto field_of = [&](Value* cell) { return builder_.CreateConstGEP1_32(stream.type(), cell, field); };
      const Align given = getLoadStoreAlignment(stream.fields[field].accesses.front()), own(stream.field_size());
      LoadInst* value =
          builder_.CreateAlignedLoad(stream.type(), field_of(is_load ? in_memory : in_stage), is_load ? given : own);
      if (!stream.stores()) value->copyMetadata(*stream.accesses().front(), LLVMContext::MD_invariant_load);
      builder_.CreateAlignedStore(value, field_of(is_load ? in_stage : in_memory), is_load ? own : given);
    }
  }

  // This thread's share of the square, with each iteration's place in a stage.
  void for_each_iteration(bool is_turned, function_ref<void(const Values& arguments, Value* place)> visit) {
    Value* thread = plus(times(emit_id(builder_, Id::Thread, 1), edf::tile_side), emit_id(builder_, Id::Thread, 0));
    Value* lane = builder_.CreateURem(thread, builder_.getInt64(staged_square_side));
    Value* band = builder_.CreateUDiv(thread, builder_.getInt64(staged_square_side));
    for (unsigned line = 0; line < staged_square_side; line += transposing_threads / staged_square_side) {
      Value* other = plus(band, builder_.getInt64(line));
      const auto [y, x] = is_turned ? std::pair(lane, other) : std::pair(other, lane);
      Value* row = plus(times(emit_id(builder_, Id::Block, 1), staged_square_side), y);
      Value* column = plus(times(emit_id(builder_, Id::Block, 0), staged_square_side), x);
      Value* has_row = builder_.CreateAnd(builder_.CreateICmpSLT(row, frame_.counts[1]), frame_.may_run);
      emit_if(builder_, builder_.CreateAnd(has_row, builder_.CreateICmpSLT(column, frame_.counts[2])), [&] {
        Value* plane = emit_id(builder_, Id::Block, 2);
        visit(frame_.arguments({plane, row, column}), plus(times(y, staged_square_side + 1), x));
      });
    }
  }

  Function& body_;
  std::vector<Stream> streams_;
  Builder builder_;
  KernelFrame frame_;
  Values stages_;
};

}  // namespace

edf::GpuKernel emit_on_transposes(const KernelRequest& request) {
  constexpr unsigned cells = staged_square_side / edf::tile_side;
  edf::GpuKernel kernel{
      request.prefix + "_transposes", edf::GpuForm::Tiles, cells, cells, transposing_threads, false, true};
  kernel.frame_bytes = Transposer(request, kernel.name).write();
  return kernel;
}

}  // namespace vcc::compiler::gpu
