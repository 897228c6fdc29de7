#include "compiler/cpu/sweep.hpp"

#include "compiler/cpu/lane_step.hpp"
#include "compiler/transform/replay.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// The blocks decide the bits of a sum, so their number does not follow the threads.
constexpr std::uint64_t most_blocks = 256;
constexpr std::uint64_t merged_bytes = 1024;  // of each block's row, at a time

constexpr unsigned column_axis = region_axes - 1;

class SweepWriter {
 public:
  SweepWriter(Builder& builder, const Region& region, Sum& sum, const Schedule& schedule, Value* rows,
              const Emission& emission)
      : builder_(builder),
        region_(region),
        sum_(sum),
        schedule_(schedule),
        emission_(emission),
        rows_(rows),
        columns_(region.count(column_axis)),
        cell_bytes_(sum.type()->getScalarSizeInBits() / 8),
        vector_(FixedVectorType::get(sum.type(), schedule.lanes)) {}

  void write(const CalledRegion* partner, Value* shares) {
    Value* for_work = emit_divide_up(builder_, number(schedule_.task_work), columns_);
    block_rows_ = emit_max(builder_, for_work, number(schedule_.task_rows));
    block_rows_ = emit_max(builder_, block_rows_, emit_divide_up(builder_, rows_, number(most_blocks)));
    block_rows_ = in_multiples(block_rows_, schedule_.rows);
    blocks_ = emit_divide_up(builder_, rows_, block_rows_);
    row_bytes_ =
        emit_whole_lines(builder_, builder_.CreateMul(in_multiples(columns_, schedule_.lanes), number(cell_bytes_)));
    partials_ = emit_allocation(builder_, builder_.CreateMul(blocks_, row_bytes_));
    add_blocks(partner, shares);
    merge_blocks();
    emit_release(builder_, partials_);
  }

 private:
  Value* number(std::uint64_t value) const { return builder_.getInt64(value); }
  Value* in_multiples(Value* count, std::uint64_t of) const {
    return builder_.CreateMul(emit_divide_up(builder_, count, number(of)), number(of));
  }
  Value* columns_in(std::uint64_t bytes) const {
    return number(alignTo(std::max<std::uint64_t>(bytes / cell_bytes_, 1), schedule_.lanes));
  }
  LaneStep::Shape shape() const { return {column_axis, schedule_.lanes, sum_.type(), columns_}; }
  PerAxis<Value*> origin() const { return {number(0), number(0), number(0)}; }

  Value* partial(Value* block, Value* column) const {
    return builder_.CreateGEP(sum_.type(), builder_.CreatePtrAdd(partials_, builder_.CreateMul(block, row_bytes_)),
                              column);
  }

  void add_rows(Value* first, unsigned count, Value* begin, Value* end, Value* cells) const {
    const LaneStep step(
        builder_, shape(), emission_.planning, [&](const PerAxis<Value*>& indices, Value* cell, Value* is_inside) {
          Replayer outside(builder_, sum_, indices, region_.captures());
          outside.require(is_inside);
          Value* total = builder_.CreateLoad(sum_.type(), cell);
          for (unsigned row = 0; row < count; ++row) {
            Replayer replayer = outside.at(*sum_.loops().front(), builder_.CreateAdd(first, number(row)));
            for (const SumPart* term : sum_.terms()) {
              const Builder::FastMathFlagGuard flags(builder_);
              builder_.getFastMathFlags().setAllowContract();
              Value* more = emit_add(builder_, total, replayer.product(term->factors, term->is_negated));
              total = builder_.CreateSelect(replayer.all(term->conditions), more, total);
            }
          }
          builder_.CreateStore(total, cell);
        });
    step.call_along(builder_, origin(), begin, end, cells);
  }

  // A task that runs the partner's rows takes them whole.
  void add_blocks(const CalledRegion* partner, Value* shares) const {
    Value* width = builder_.CreateSelect(shares, columns_, emit_min(builder_, columns_in(schedule_.chunk), columns_));
    Value* chunks = emit_divide_up(builder_, columns_, width);
    Value* work = builder_.CreateMul(block_rows_, width);
    emission_.for_each_unit(builder_, schedule_, "add", builder_.CreateMul(blocks_, chunks), work, [&](Value* unit) {
      Value* block = builder_.CreateUDiv(unit, chunks);
      Value* begin = builder_.CreateMul(builder_.CreateURem(unit, chunks), width);
      Value* end = emit_min(builder_, builder_.CreateAdd(begin, width), columns_);
      Constant* identity =
          ConstantExpr::getBinOpIdentity(sum_.type()->isIntegerTy() ? Instruction::Add : Instruction::FAdd, vector_);
      emit_for(builder_, begin, end, schedule_.lanes, [&](Value* column) {
        builder_.CreateAlignedStore(identity, partial(block, column), Align(cell_bytes_));
      });

      Value* first_row = builder_.CreateMul(block, block_rows_);
      Value* last_end = emit_min(builder_, builder_.CreateAdd(first_row, block_rows_), rows_);
      Value* cells = partial(block, begin);
      emit_for(builder_, first_row, last_end, schedule_.rows, [&](Value* row) {
        Value* whole_end = builder_.CreateAdd(row, number(schedule_.rows));
        Value* rows_end = emit_min(builder_, whole_end, last_end);
        if (partner != nullptr)
          emit_if(builder_, shares, [&] { partner->call(builder_, row, rows_end, partner->region.captures(), false); });
        emit_if(
            builder_, builder_.CreateICmpEQ(rows_end, whole_end),
            [&] { add_rows(row, schedule_.rows, begin, end, cells); },
            [&] {
              emit_for(builder_, row, rows_end, 1, [&](Value* single) { add_rows(single, 1, begin, end, cells); });
            });
      });
    });
  }

  void merge_blocks() const {
    const LaneStep finish(builder_, shape(), emission_.planning,
                          Closure{&without_sum(region_, true, emission_.planning.optimizer), region_.captures()});
    Value* width = columns_in(merged_bytes);
    Value* work = builder_.CreateMul(blocks_, width);
    emission_.for_each_unit(builder_, schedule_, "merge", emit_divide_up(builder_, columns_, width), work,
                            [&](Value* chunk) {
                              Value* begin = builder_.CreateMul(chunk, width);
                              Value* end = emit_min(builder_, builder_.CreateAdd(begin, width), columns_);
                              const auto load = [&](Value* cells) {
                                return builder_.CreateAlignedLoad(vector_, cells, Align(cell_bytes_));
                              };
                              emit_for(builder_, number(1), blocks_, 1, [&](Value* block) {
                                emit_for(builder_, begin, end, schedule_.lanes, [&](Value* column) {
                                  Value* total = partial(number(0), column);
                                  Value* before = load(total);
                                  builder_.CreateAlignedStore(emit_add(builder_, before, load(partial(block, column))),
                                                              total, Align(cell_bytes_));
                                });
                              });
                              finish.call_along(builder_, origin(), begin, end, partial(number(0), begin));
                            });
  }

  Builder& builder_;
  const Region& region_;
  Sum& sum_;
  const Schedule& schedule_;
  const Emission& emission_;
  Value* rows_;
  Value* columns_;
  std::uint64_t cell_bytes_;
  Type* vector_;
  Value* block_rows_ = nullptr;
  Value* blocks_ = nullptr;
  Value* row_bytes_ = nullptr;
  Value* partials_ = nullptr;
};

}  // namespace

void emit_sweep(const Region& region, const Schedule& schedule, const CalledRegion* partner, const Emission& emission) {
  // Below these, no count of bytes overflows.
  constexpr std::uint64_t most_columns = 1 << 30;
  constexpr std::uint64_t most_rows = std::uint64_t{1} << 36;

  Sum sum(region, emission.planning.optimizer);
  if (partner != nullptr) partner->region.call().moveBefore(region.call().getIterator());
  Builder before(partner != nullptr ? &partner->region.call() : &region.call());
  Replayer replayer(before, sum, {}, region.captures());
  Value* rows = replayer.value(sum.loops().front()->trips);
  Value* columns = region.count(column_axis);
  Value* suits = before.CreateAnd(
      {replayer.all(sum.preconditions), before.CreateICmpUGE(rows, before.getInt64(std::max(schedule.least_rows, 1U))),
       before.CreateICmpULT(rows, before.getInt64(most_rows)), before.CreateICmpSGT(columns, before.getInt64(0)),
       before.CreateICmpSLT(columns, before.getInt64(most_columns))});
  Value* shares = before.getFalse();
  if (partner != nullptr) {
    // The rows that run together have to stay in the cache, of which a window is a quarter.
    const std::uint64_t most_shared =
        std::uint64_t{4} * schedule.window / schedule.rows / (sum.type()->getScalarSizeInBits() / 8);
    shares = before.CreateAnd({suits, partner->can_run(before, emission.signature),
                               before.CreateICmpEQ(partner->region.count(partner->region.first_axis()), rows),
                               before.CreateICmpULE(columns, before.getInt64(most_shared))});
    emit_in_place_of(partner->region.call(), partner->region.call(), [&](Builder&) { return shares; }, [](Builder&) {});
  }
  emit_in_place_of(
      region.call(), region.call(), [&](Builder&) { return suits; },
      [&](Builder& builder) { SweepWriter(builder, region, sum, schedule, rows, emission).write(partner, shares); });
}

}  // namespace vcc::compiler
