#include "compiler/cpu/sweep.hpp"

#include "compiler/cpu/lane_box.hpp"
#include "compiler/cpu/lane_step.hpp"
#include "compiler/transform/replay.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// The blocks decide the bits of a sum, so their number does not follow the threads.
constexpr std::uint64_t most_blocks = 256;
constexpr std::uint64_t most_partial_bytes = 64 << 20;  // unless one block needs more
constexpr std::uint64_t merged_bytes = 1024;            // of each block's row, at a time

constexpr unsigned column_axis = region_axes - 1;

class SweepWriter {
 public:
  SweepWriter(Builder& builder, const Region& region, Sums& sums, const Schedule& schedule, Value* rows,
              const CalledRegion* partner, Value* shares, const Emission& emission)
      : builder_(builder),
        region_(region),
        sums_(sums),
        schedule_(schedule),
        emission_(emission),
        rows_(rows),
        partner_(partner),
        shares_(shares),
        columns_(region.count(column_axis)),
        cell_bytes_(cell()->getScalarSizeInBits() / 8) {}

  void write() {
    row_bytes_ =
        emit_whole_lines(builder_, builder_.CreateMul(in_multiples(columns_, schedule_.lanes), number(cell_bytes_)));
    block_bytes_ = builder_.CreateMul(row_bytes_, number(sums_.size()));
    Value* fitting =
        emit_min(builder_, emit_divide_up(builder_, number(most_partial_bytes), block_bytes_), number(most_blocks));
    Value* for_work = emit_divide_up(builder_, number(schedule_.task_work), columns_);
    block_rows_ = emit_max(builder_, for_work, number(schedule_.task_rows));
    block_rows_ = emit_max(builder_, block_rows_, emit_divide_up(builder_, rows_, fitting));
    block_rows_ = in_multiples(block_rows_, schedule_.rows);
    blocks_ = emit_divide_up(builder_, rows_, block_rows_);
    partials_ = emit_allocation(builder_, builder_.CreateMul(blocks_, block_bytes_));
    add_blocks();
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
  Type* cell() const { return sums_.front().type(); }
  Type* vector_of(std::size_t sum) const { return FixedVectorType::get(sums_[sum].type(), schedule_.lanes); }
  LaneStep::Shape shape() const { return {column_axis, schedule_.lanes, cell(), columns_}; }
  PerAxis<Value*> origin() const { return {number(0), number(0), number(0)}; }

  // A block has a row of partial sums for each sum. This is in the first.
  Value* partial(Value* block, Value* column) const {
    return builder_.CreateGEP(cell(), builder_.CreatePtrAdd(partials_, builder_.CreateMul(block, block_bytes_)),
                              column);
  }

  Value* of_sum(std::size_t sum, Value* partial) const {
    return builder_.CreatePtrAdd(partial, builder_.CreateMul(row_bytes_, number(sum)));
  }

  void clear(std::size_t sum, Value* count, Value* cells) const {
    Constant* identity = ConstantExpr::getBinOpIdentity(
        sums_[sum].type()->isIntegerTy() ? Instruction::Add : Instruction::FAdd, vector_of(sum));
    emit_for(builder_, number(0), count, schedule_.lanes, [&](Value* column) {
      builder_.CreateAlignedStore(identity, builder_.CreateGEP(cell(), cells, column), Align(cell_bytes_));
    });
  }

  Value* add_terms(const Sum& sum, Replayer row, Value* total) const {
    for (const SumPart* term : sum.terms()) {
      const Builder::FastMathFlagGuard flags(builder_);
      builder_.getFastMathFlags().setAllowContract(term->factors.size() > 1);
      Value* more = emit_add(builder_, total, row.product(term->factors, term->is_negated));
      total = builder_.CreateSelect(row.all(term->conditions), more, total);
    }
    return total;
  }

  void add_rows(Value* first, unsigned count, Value* apart, Span columns, Value* cells) const {
    const LaneStep step(
        builder_, shape(), emission_.planning, [&](const PerAxis<Value*>& indices, Value* cell, Value* is_inside) {
          // With all the stores last, the sums share their loads.
          Values totals;
          for (const auto& [place, sum] : enumerate(sums_)) {
            Replayer outside(builder_, sum, indices, region_.captures());
            outside.require(is_inside);
            totals.push_back(builder_.CreateLoad(sum.type(), of_sum(place, cell)));
            for (unsigned row = 0; row < count; ++row)
              totals.back() = add_terms(
                  sum,
                  outside.at(*sum.loops().front(), builder_.CreateAdd(first, builder_.CreateMul(apart, number(row)))),
                  totals.back());
          }
          for (const auto& [place, total] : enumerate(totals)) builder_.CreateStore(total, of_sum(place, cell));
        });
    step.call_along(builder_, origin(), columns.begin, columns.end, cells);
  }

  // A task that runs the partner's rows takes them whole.
  void add_blocks() const {
    Value* width = builder_.CreateSelect(shares_, columns_, emit_min(builder_, columns_in(schedule_.chunk), columns_));
    Value* chunks = emit_divide_up(builder_, columns_, width);
    Value* work = builder_.CreateMul(block_rows_, width);
    emission_.for_each_unit(builder_, schedule_, "add", builder_.CreateMul(blocks_, chunks), work, [&](Value* unit) {
      Value* block = builder_.CreateUDiv(unit, chunks);
      Value* begin = builder_.CreateMul(builder_.CreateURem(unit, chunks), width);
      Value* end = emit_min(builder_, builder_.CreateAdd(begin, width), columns_);
      Value* cells = partial(block, begin);
      for (std::size_t sum = 0; sum < sums_.size(); ++sum)
        clear(sum, builder_.CreateSub(end, begin), of_sum(sum, cells));
      add_block(block, {begin, end}, cells);
    });
  }

  void run_partner(Value* first, Value* end) const {
    if (partner_ != nullptr)
      emit_if(builder_, shares_, [&] { partner_->call(builder_, first, end, partner_->region.captures(), false); });
  }

  // The rows of a step lie far apart, so that each reads a long run of memory, unless the partner has just read them.
  void add_block(Value* block, Span columns, Value* cells) const {
    Value* together = number(schedule_.rows);
    Value* first = builder_.CreateMul(block, block_rows_);
    Value* end = emit_min(builder_, builder_.CreateAdd(first, block_rows_), rows_);
    Value* steps = builder_.CreateUDiv(builder_.CreateSub(end, first), together);
    Value* apart = builder_.CreateSelect(shares_, number(1), steps);
    emit_for(builder_, number(0), steps, 1, [&](Value* step) {
      Value* row = builder_.CreateAdd(first, builder_.CreateSelect(shares_, builder_.CreateMul(step, together), step));
      run_partner(row, builder_.CreateAdd(row, together));
      add_rows(row, schedule_.rows, apart, columns, cells);
    });
    Value* rest = builder_.CreateAdd(first, builder_.CreateMul(steps, together));
    emit_if(builder_, builder_.CreateICmpSLT(rest, end), [&] { run_partner(rest, end); });
    emit_for(builder_, rest, end, 1, [&](Value* row) { add_rows(row, 1, apart, columns, cells); });
  }

  void merge_blocks() const {
    const std::uint64_t distance = std::max(merged_bytes, schedule_.lanes * cell_bytes_);
    const LaneStep finish(builder_, shape(), emission_.planning,
                          Closure{&without_terms(region_, distance, emission_.planning.optimizer), region_.captures()});
    Value* width = number(distance / cell_bytes_);
    const auto merge = [&](Value* chunk) {
      Value* begin = builder_.CreateMul(chunk, width);
      Value* end = emit_min(builder_, builder_.CreateAdd(begin, width), columns_);
      Value* totals = emit_local_bytes(builder_, sums_.size() * distance, Align(edf::cache_line));
      for (std::size_t sum = 0; sum < sums_.size(); ++sum)
        merge_sum(sum, begin, end, builder_.CreatePtrAdd(totals, number(sum * distance)));
      finish.call_along(builder_, origin(), begin, end, totals);
    };
    emission_.for_each_unit(builder_, schedule_, "merge", emit_divide_up(builder_, columns_, width),
                            builder_.CreateMul(blocks_, width), merge);
  }

  void merge_sum(std::size_t sum, Value* begin, Value* end, Value* totals) const {
    const auto load = [&](Value* cells) {
      return builder_.CreateAlignedLoad(vector_of(sum), cells, Align(cell_bytes_));
    };
    clear(sum, builder_.CreateSub(end, begin), totals);
    emit_for(builder_, number(0), blocks_, 1, [&](Value* block) {
      emit_for(builder_, begin, end, schedule_.lanes, [&](Value* column) {
        Value* total = builder_.CreateGEP(cell(), totals, builder_.CreateSub(column, begin));
        Value* before = load(total);
        builder_.CreateAlignedStore(emit_add(builder_, before, load(of_sum(sum, partial(block, column)))), total,
                                    Align(cell_bytes_));
      });
    });
  }

  Builder& builder_;
  const Region& region_;
  Sums& sums_;
  const Schedule& schedule_;
  const Emission& emission_;
  Value* rows_;
  const CalledRegion* partner_;
  Value* shares_;  // whether the partner's rows run in these tasks
  Value* columns_;
  std::uint64_t cell_bytes_;
  Value* block_rows_ = nullptr;
  Value* blocks_ = nullptr;
  Value* row_bytes_ = nullptr;
  Value* block_bytes_ = nullptr;
  Value* partials_ = nullptr;
};

}  // namespace

void emit_sweep(const Region& region, const Schedule& schedule, const CalledRegion* partner, const Emission& emission) {
  // Below these, no count of bytes overflows.
  constexpr std::uint64_t most_columns = 1 << 30;
  constexpr std::uint64_t most_rows = std::uint64_t{1} << 36;

  Sums sums = separate_sums(region, emission.planning.optimizer);
  if (partner != nullptr) partner->region.call().moveBefore(region.call().getIterator());
  Builder before(partner != nullptr ? &partner->region.call() : &region.call());
  Value* rows = nullptr;
  Value* have_same_rows = before.getTrue();
  for (Sum& sum : sums) {
    Replayer replayer(before, sum, {}, region.captures());
    Value* trips = replayer.value(sum.loops().front()->trips);
    if (rows == nullptr) rows = trips;
    have_same_rows =
        before.CreateAnd({replayer.all(sum.preconditions), before.CreateICmpEQ(trips, rows), have_same_rows});
  }
  Value* columns = region.count(column_axis);
  Value* suits = before.CreateAnd(
      {have_same_rows, before.CreateICmpUGE(rows, before.getInt64(std::max(schedule.least_rows, 1U))),
       before.CreateICmpULT(rows, before.getInt64(most_rows)), before.CreateICmpSGT(columns, before.getInt64(0)),
       before.CreateICmpSLT(columns, before.getInt64(most_columns))});
  Value* shares = before.getFalse();
  if (partner != nullptr) {
    // The rows that run together have to stay in the cache, of which a window is a quarter.
    const std::uint64_t most_shared =
        std::uint64_t{4} * schedule.window / schedule.rows / (sums.front().type()->getScalarSizeInBits() / 8);
    shares = before.CreateAnd({suits, partner->can_run(before, emission.signature),
                               before.CreateICmpEQ(partner->region.count(partner->region.first_axis()), rows),
                               before.CreateICmpULE(columns, before.getInt64(most_shared))});
    emit_in_place_of(partner->region.call(), partner->region.call(), [&](Builder&) { return shares; }, [](Builder&) {});
  }
  emit_in_place_of(
      region.call(), region.call(), [&](Builder&) { return suits; },
      [&](Builder& builder) { SweepWriter(builder, region, sums, schedule, rows, partner, shares, emission).write(); });
}

}  // namespace vcc::compiler
