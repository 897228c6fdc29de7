// A block of 16 by 16 threads takes a square of iterations, and walks their loop in chunks. It stages each chunk's
// operands in shared memory, and fetches the next while it works on those. Each iteration keeps its order of trips.
// Past the region's edge, a thread repeats the last iteration and drops the result.
#include <map>

#include "compiler/gpu/failures.hpp"
#include "compiler/gpu/frame.hpp"
#include "compiler/gpu/kernels.hpp"
#include "compiler/ir/hoist.hpp"
#include "compiler/transform/tile_loop.hpp"
#include "support/text.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;
using edf::tile_side;

namespace {

constexpr unsigned block_threads = tile_side * tile_side;

// Computes values of the body anew, for some rows and columns on one trip. What several share is computed once.
class Replay {
 public:
  Replay(Builder& builder, const TileLoop& loop, ArrayRef<Value*> arguments, ArrayRef<Value*> rows,
         ArrayRef<Value*> columns, Value* trip)
      : builder_(builder), loop_(loop), arguments_(arguments), rows_(rows), columns_(columns), trip_(trip) {}

  void set(Value* value, unsigned row, unsigned column, Value* to) { values_[key(value, row, column)] = to; }

  Value* get(Value* value, unsigned row, unsigned column) {
    if (const auto* parameter = dyn_cast<Argument>(value)) {
      const unsigned position = parameter->getArgNo();
      return position == 1 ? rows_[row] : position == 2 ? columns_[column] : arguments_[position];
    }
    if (!isa<Instruction>(value)) return value;
    Value*& known = values_[key(value, row, column)];
    if (known != nullptr) return known;
    if (const auto* counter = std::ranges::find(loop_.counters, value, &TileLoop::Counter::phi);
        counter != loop_.counters.end()) {
      Value* start = get(counter->start, row, column);
      Value* step = get(counter->step, row, column);
      Value* moved = builder_.CreateMul(builder_.CreateZExtOrTrunc(trip_, step->getType()), step);
      return known = start->getType()->isPointerTy() ? builder_.CreatePtrAdd(start, moved)
                                                     : builder_.CreateAdd(start, moved);
    }
    Instruction* copy = cast<Instruction>(value)->clone();
    copy->setDebugLoc({});
    for (Use& operand : copy->operands()) operand.set(get(operand, row, column));
    return known = builder_.Insert(copy);
  }

 private:
  using Key = std::tuple<Value*, unsigned, unsigned>;

  Key key(Value* value, unsigned row, unsigned column) const {
    const Variance variance = loop_.variance(value);
    return {value, variance.by_row ? row : 0, variance.same_in_lanes() ? 0 : column};
  }

  Builder& builder_;
  const TileLoop& loop_;
  ArrayRef<Value*> arguments_;
  ArrayRef<Value*> rows_;
  ArrayRef<Value*> columns_;
  Value* trip_;
  std::map<Key, Value*> values_;
};

class Tiler {
 public:
  Tiler(const TiledBody& body, const Schedule& schedule)
      : loop_(body.loop),
        ending_(*body.ending),
        schedule_(schedule),
        builder_(ending_.getContext()),
        cells_(schedule.cells),
        run_(std::min(cells_, 4U)),
        side_(cells_ * tile_side),
        depth_(schedule.depth) {}

  std::uint64_t write_kernel(const WordRow& row, const std::string& name) {
    KernelFrame frame(builder_, row, name, block_threads);
    if (schedule_.resident_blocks > 1) frame.function->addFnAttr("nvvm.minctasm", cat(schedule_.resident_blocks));
    for (const TileLoop::Operand& operand : loop_.operands)
      stages_.push_back(shared_memory(*ending_.getParent(), stage_bytes(operand, schedule_), Align(32)));
    for (unsigned cell = 0; cell < cells_ * cells_; ++cell)
      for (const TileLoop::Carried& carried : loop_.carried)
        state_.push_back(emit_local(builder_, carried.phi->getType()));

    const auto side = [&](unsigned axis) {
      Value* first = times(emit_id(builder_, Id::Block, axis), side_);
      return Side{first, frame.counts[region_axes - 1 - axis], emit_id(builder_, Id::Thread, axis)};
    };
    arguments_ = frame.arguments({emit_id(builder_, Id::Block, 2), nullptr, nullptr});
    sides_ = {side(0), side(1)};
    emit_square(frame.may_run);
    return frame.finish();
  }

 private:
  // The columns or the rows of the block's square.
  struct Side {
    Value* first;
    Value* count;
    Value* thread;
  };

  // Where a cell that this thread stages lies in the chunk.
  struct Place {
    Value* trip;
    Value* offset;
  };

  Value* number(std::uint64_t value) { return builder_.getInt64(value); }
  Value* plus(Value* left, Value* right) { return builder_.CreateAdd(left, right, "", true, true); }
  Value* times(Value* left, std::uint64_t right) { return builder_.CreateMul(left, number(right), "", true, true); }
  Value* below(Value* index, Value* count) {
    return emit_min(builder_, index, builder_.CreateNSWSub(count, number(1)));
  }

  // A thread's cells come in runs, so that a warp reads each run of the stage as consecutive vectors.
  Value* offset_of(const Side& side, unsigned cell) {
    return plus(times(side.thread, run_), number(cell / run_ * run_ * tile_side + cell % run_));
  }

  // Chunks use the two halves of a stage in turn.
  Value* in_stage(std::size_t operand, Value* chunk, const Place& place) {
    Value* line = plus(builder_.CreateAnd(chunk, depth_), place.trip);
    return builder_.CreateInBoundsGEP(loop_.operands[operand].value->getType(), stages_[operand],
                                      plus(times(line, side_ + stage_padding), place.offset));
  }

  void for_each_staged(function_ref<void(std::size_t operand, const Place&)> visit) {
    Value* thread = plus(times(sides_[1].thread, tile_side), sides_[0].thread);
    builder_.CreateAssumption(builder_.CreateICmpULT(thread, number(block_threads)));
    for (const auto& [position, operand] : enumerate(loop_.operands)) {
      const unsigned across = operand.runs_along_trips ? depth_ : side_;
      Value* inner = builder_.CreateURem(thread, number(across));
      for (unsigned round = 0; round < side_ * depth_ / block_threads; ++round) {
        Value* outer = plus(builder_.CreateUDiv(thread, number(across)), number(round * block_threads / across));
        visit(position, operand.runs_along_trips ? Place{inner, outer} : Place{outer, inner});
      }
    }
  }

  // `meanwhile` runs between the loads of a chunk and their stores.
  void stage(Value* chunk, bool is_whole, function_ref<void()> meanwhile) {
    SmallVector<Value*> fetched;
    for_each_staged([&](std::size_t position, const Place& place) {
      const TileLoop::Operand& operand = loop_.operands[position];
      const Side& side = sides_[operand.is_of_row ? 1 : 0];
      Value* index = below(plus(side.first, place.offset), side.count);
      Value* trip = plus(chunk, place.trip);
      fetched.push_back(Replay(builder_, loop_, arguments_, index, index, is_whole ? trip : below(trip, trips_))
                            .get(operand.value, 0, 0));
    });
    meanwhile();
    auto* value = fetched.begin();
    for_each_staged([&](std::size_t position, const Place& place) {
      builder_.CreateStore(*value++, in_stage(position, chunk, place));
    });
    emit_block_barrier(builder_);
  }

  void for_each_carried(
      function_ref<void(unsigned row, unsigned column, const TileLoop::Carried&, Value* local)> visit) {
    auto* local = state_.begin();
    for (unsigned cell = 0; cell < cells_ * cells_; ++cell)
      for (const TileLoop::Carried& carried : loop_.carried) visit(cell / cells_, cell % cells_, carried, *local++);
  }

  void emit_trip(Value* chunk, Value* trip) {
    Replay replay(builder_, loop_, arguments_, indices_[1], indices_[0], plus(chunk, trip));
    for (const auto& [position, operand] : enumerate(loop_.operands)) {
      for (unsigned first = 0; first < cells_; first += run_) {
        Value* vector = builder_.CreateAlignedLoad(
            FixedVectorType::get(operand.value->getType(), run_),
            in_stage(position, chunk, {trip, offset_of(sides_[operand.is_of_row ? 1 : 0], first)}),
            Align(run_ * element_size(operand.value)));
        for (unsigned cell = first; cell < first + run_; ++cell)
          replay.set(operand.value, cell, cell, builder_.CreateExtractElement(vector, cell - first));
      }
    }
    for_each_carried([&](unsigned row, unsigned column, const TileLoop::Carried& carried, Value* local) {
      replay.set(carried.phi, row, column, builder_.CreateLoad(carried.phi->getType(), local));
    });
    for_each_carried([&](unsigned row, unsigned column, const TileLoop::Carried& carried, Value* local) {
      builder_.CreateStore(replay.get(carried.next, row, column), local);
    });
  }

  void emit_loop() {
    for (const auto& [side, indices] : zip(sides_, indices_)) {
      indices.clear();
      for (unsigned cell = 0; cell < cells_; ++cell)
        indices.push_back(below(plus(side.first, offset_of(side, cell)), side.count));
    }
    Replay start(builder_, loop_, arguments_, indices_[1], indices_[0], nullptr);
    for_each_carried([&](unsigned row, unsigned column, const TileLoop::Carried& carried, Value* local) {
      builder_.CreateStore(start.get(carried.start, row, column), local);
    });
    stage(number(0), false, [] {});
    Value* rest =
        emit_for(builder_, number(0), builder_.CreateNSWSub(trips_, number(2 * depth_ - 1)), depth_, [&](Value* chunk) {
          stage(plus(chunk, number(depth_)), true, [&] {
            for (unsigned trip = 0; trip < depth_; ++trip) emit_trip(chunk, number(trip));
          });
        });
    emit_for(builder_, rest, trips_, depth_, [&](Value* chunk) {
      stage(plus(chunk, number(depth_)), false, [&] {
        emit_for(builder_, number(0), emit_min(builder_, builder_.CreateNSWSub(trips_, chunk), number(depth_)), 1,
                 [&](Value* trip) { emit_trip(chunk, trip); });
      });
    });
  }

  void emit_square(Value* may_run) {
    Hoister hoister(builder_, arguments_);
    Value* enters = may_run;
    for (const auto& [condition, holds] : loop_.guards)
      enters = builder_.CreateAnd(builder_.CreateICmpEQ(hoister.hoist(condition), builder_.getInt1(holds)), enters);
    trips_ = builder_.CreateAdd(builder_.CreateZExt(hoister.hoist(loop_.last_trip), builder_.getInt64Ty()), number(1));
    for (Value* local : state_)
      builder_.CreateStore(Constant::getNullValue(cast<AllocaInst>(local)->getAllocatedType()), local);
    emit_if(builder_, enters, [&] { emit_loop(); });

    auto* local = state_.begin();
    for (unsigned row = 0; row < cells_; ++row) {
      SmallVector<Value*> arguments = arguments_;
      arguments[1] = plus(sides_[1].first, offset_of(sides_[1], row));
      emit_if(builder_, builder_.CreateAnd(builder_.CreateICmpSLT(arguments[1], sides_[1].count), may_run), [&] {
        for (unsigned column = 0; column < cells_; ++column) {
          arguments[2] = plus(sides_[0].first, offset_of(sides_[0], column));
          arguments.resize(arguments_.size());
          for (const TileLoop::Carried& carried : loop_.carried)
            arguments.push_back(builder_.CreateLoad(carried.phi->getType(), *local++));
          emit_if(builder_, builder_.CreateICmpSLT(arguments[2], sides_[0].count),
                  [&] { builder_.CreateCall(&ending_, arguments); });
        }
      });
    }
  }

  const TileLoop& loop_;
  Function& ending_;
  const Schedule& schedule_;
  Builder builder_;
  unsigned cells_;
  unsigned run_;
  unsigned side_;
  unsigned depth_;  // the trips of a chunk
  SmallVector<Value*> stages_;
  SmallVector<Value*> state_;
  SmallVector<Value*> arguments_;  // without the row and the column
  std::array<Side, 2> sides_{};
  std::array<SmallVector<Value*>, 2> indices_;
  Value* trips_ = nullptr;
};

}  // namespace

edf::GpuKernel emit_on_tiles(const KernelRequest& request) {
  const unsigned cells = request.schedule.cells;
  const std::string name = cat(request.prefix, "_tiles", cells);
  const TiledBody body = tiled_body(request.body, request.optimizer);
  const std::uint64_t frame_bytes = Tiler(body, request.schedule).write_kernel(request.row, name);
  return {name, edf::GpuForm::Tiles, cells, cells, block_threads, false, true, false, frame_bytes};
}

}  // namespace vcc::compiler::gpu
