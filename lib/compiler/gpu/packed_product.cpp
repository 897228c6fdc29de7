#include "compiler/gpu/packed_product.hpp"

#include "compiler/analysis/product.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/closure.hpp"
#include "compiler/schedule/gpu_body.hpp"
#include "compiler/transform/replay.hpp"
#include "compiler/transform/small_tensors.hpp"
#include "compiler/transform/sum_steps.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

// Packing pays once so many indices share each operand, and a sum has so many steps.
constexpr std::uint64_t least_packed_side = 32;
constexpr std::uint64_t least_packed_steps = 16;
constexpr std::uint64_t most_packed_bytes = 1 << 30;
// Below this on each axis, no count of bytes overflows.
constexpr std::uint64_t most_packed_indices = 1 << 17;

class PackedProduct {
 public:
  PackedProduct(const Region& region, const Planning& planning, const edf::Signature* signature)
      : region_(region),
        planning_(planning),
        signature_(signature),
        product_(region, planning.optimizer),
        sum_(product_.sum) {}

  std::vector<ScheduledRegion> write() && {
    emit_in_place_of(
        region_.call(), region_.call(), [&](Builder& builder) { return suits(builder); },
        [&](Builder& builder) { emit_regions(builder); });
    return std::move(made_);
  }

 private:
  // [batch][row][column]
  struct Matrix {
    Value* rows = nullptr;
    Value* columns = nullptr;
    Value* memory = nullptr;
  };

  Value* length_of(Builder& builder, const ProductSide& side) const {
    Value* count = region_.count(side.axis);
    return side.outer ? builder.CreateMul(region_.count(*side.outer), count) : count;
  }

  Value* place_on(Builder& builder, const ProductSide& side, const PerAxis<Value*>& indices) const {
    if (!side.outer) return indices[side.axis];
    return builder.CreateAdd(builder.CreateMul(indices[*side.outer], region_.count(side.axis)), indices[side.axis]);
  }

  Value* bytes_of(Builder& builder, const Matrix& matrix) const {
    return builder.CreateMul(
        builder.CreateMul(batches_, matrix.rows),
        builder.CreateMul(matrix.columns, builder.getInt64(sum_.type()->getScalarSizeInBits() / 8)));
  }

  Value* cell_of(Builder& builder, const Matrix& matrix, Value* batch, Value* row, Value* column) const {
    Value* line = builder.CreateNSWAdd(builder.CreateNSWMul(batch, matrix.rows), row);
    return builder.CreateInBoundsGEP(sum_.type(), matrix.memory,
                                     builder.CreateNSWAdd(builder.CreateNSWMul(line, matrix.columns), column));
  }

  Value* sum_of(Builder& builder, const PerAxis<Value*>& indices) const {
    Value* row = place_on(builder, product_.rows, indices);
    return cell_of(builder, sums_, product_.batch ? indices[*product_.batch] : builder.getInt64(0), row,
                   place_on(builder, product_.columns, indices));
  }

  Value* suits(Builder& builder) {
    Value* holds = builder.getTrue();
    const auto require = [&](Value* number, std::uint64_t least, std::uint64_t most) {
      holds = builder.CreateAnd(
          builder.CreateICmpULE(builder.CreateSub(number, builder.getInt64(least)), builder.getInt64(most - least)),
          holds);
    };
    for (unsigned axis = 0; axis < region_axes; ++axis) require(region_.count(axis), 1, most_packed_indices);
    batches_ = product_.batch ? region_.count(*product_.batch) : builder.getInt64(1);
    sums_ = {length_of(builder, product_.rows), length_of(builder, product_.columns)};
    for (Value* side : {sums_.rows, sums_.columns}) require(side, least_packed_side, INT64_MAX);

    Replayer replayer(builder, sum_, {}, region_.captures());
    replayer.require(holds);
    holds = replayer.all(sum_.preconditions);
    steps_.emplace(builder, region_, sum_, holds);
    require(steps_->count, least_packed_steps, SumSteps::most - 1);
    left_ = {steps_->count, sums_.rows};
    right_ = {steps_->count, sums_.columns};
    for (const Matrix& matrix : {left_, right_, sums_}) require(bytes_of(builder, matrix), 0, most_packed_bytes);
    return builder.CreateAnd(holds, steps_->is_dense);
  }

  void add_region(Builder& builder, const PerAxis<Value*>& counts, Form form,
                  function_ref<void(const PerAxis<Value*>&)> body) {
    const Region made = emit_parallel_for(builder, counts, body);
    inline_bodies(made.body());
    planning_.optimizer.simplify(made.body());
    made_.push_back({made, schedule_in_form(made, form, planning_)});
  }

  void emit_regions(Builder& builder) {
    for (Value* object : product_.guessed_objects) bounds_[object] = emit_bounds(builder, object, region_, signature_);
    for (Matrix* matrix : {&left_, &right_, &sums_})
      matrix->memory = emit_allocation(builder, bytes_of(builder, *matrix));
    pack(builder, product_.rows, left_);
    pack(builder, product_.columns, right_);
    const PerAxis<Value*> counts{region_.count(0), region_.count(1), region_.count(2)};
    if (!isa<Constant>(sum_.start)) {
      add_region(builder, counts, Form::GpuThreads, [&](const PerAxis<Value*>& indices) {
        Value* start = Replayer(builder, sum_, indices, region_.captures()).value(sum_.start);
        builder.CreateStore(start, sum_of(builder, indices));
      });
    }
    add_region(builder, {batches_, sums_.rows, sums_.columns}, Form::GpuTile,
               [&](const PerAxis<Value*>& indices) { multiply(builder, indices); });
    add_region(builder, counts, Form::GpuThreads, [&](const PerAxis<Value*>& indices) { end(builder, indices); });
    for (const Matrix& matrix : {left_, right_, sums_}) emit_release(builder, matrix.memory);
  }

  void pack(Builder& builder, const ProductSide& side, const Matrix& matrix) {
    add_region(builder, {batches_, matrix.rows, matrix.columns}, Form::GpuThreads, [&](const PerAxis<Value*>& own) {
      const auto [batch, step, place] = own;
      PerAxis<Value*> indices{};
      if (product_.batch) indices[*product_.batch] = batch;
      if (side.outer) indices[*side.outer] = builder.CreateUDiv(place, region_.count(side.axis));
      indices[side.axis] = side.outer ? builder.CreateURem(place, region_.count(side.axis)) : place;
      const Replayer replayer(builder, sum_, indices, region_.captures(), &bounds_);
      pack_step(builder, replayer, side, sum_.parts, step, cell_of(builder, matrix, batch, step, place));
    });
  }

  // `step` counts from the first of these parts.
  void pack_step(Builder& builder, const Replayer& outside, const ProductSide& side, ArrayRef<SumPart> parts,
                 Value* step, Value* cell) {
    for (const SumPart& part : parts) {
      Value* count = steps_->count_steps(builder, part);
      emit_if(builder, builder.CreateICmpULT(step, count), [&] {
        if (part.loop == nullptr) {
          Replayer replayer = outside;
          Value* operand =
              replayer.product(product_.factors_of(part, side), part.is_negated && &side == &product_.rows);
          Value* counts = replayer.all(product_.conditions_of(part, side));
          return void(
              builder.CreateStore(builder.CreateSelect(counts, operand, Constant::getNullValue(sum_.type())), cell));
        }
        Value* in_trip = steps_->count_steps(builder, part.parts);
        Value* position = builder.CreateAdd(steps_->positions.at(part.loop).begin, builder.CreateUDiv(step, in_trip));
        pack_step(builder, outside.at(*part.loop, position), side, part.parts, builder.CreateURem(step, in_trip), cell);
      });
      step = builder.CreateSub(step, count);
    }
  }

  void multiply(Builder& builder, const PerAxis<Value*>& indices) const {
    const auto [batch, row, column] = indices;
    Type* type = sum_.type();
    Value* cell = cell_of(builder, sums_, batch, row, column);
    Value* sum = emit_local(builder, type);
    builder.CreateStore(isa<Constant>(sum_.start) ? sum_.start : builder.CreateLoad(type, cell), sum);
    emit_for(builder, builder.getInt64(0), steps_->count, 1, [&](Value* step) {
      Value* left = builder.CreateLoad(type, cell_of(builder, left_, batch, step, row));
      Value* right = builder.CreateLoad(type, cell_of(builder, right_, batch, step, column));
      Value* before = builder.CreateLoad(type, sum);
      builder.CreateStore(type->isIntegerTy()
                              ? builder.CreateAdd(before, builder.CreateMul(left, right))
                              : builder.CreateIntrinsic(Intrinsic::fmuladd, {type}, {left, right, before}),
                          sum);
    });
    builder.CreateStore(builder.CreateLoad(type, sum), cell);
  }

  void end(Builder& builder, const PerAxis<Value*>& indices) const {
    Values arguments(indices.begin(), indices.end());
    arguments.push_back(sum_of(builder, indices));
    arguments.append(region_.captures());
    const auto with_sum = [&] { builder.CreateCall(&without_sum(region_, planning_.optimizer), arguments); };
    if (!product_.is_padded() || sum_.type()->isIntegerTy()) return with_sum();
    Value* sum = builder.CreateLoad(sum_.type(), arguments[region_axes]);
    emit_if(builder, builder.CreateFCmpORD(sum, sum), with_sum,
            [&] { builder.CreateCall(gpu_body(region_, planning_.optimizer).flat, arguments); });
  }

  Region region_;
  const Planning& planning_;
  const edf::Signature* signature_;
  Product product_;
  Sum& sum_;
  std::optional<SumSteps> steps_;
  ObjectBounds bounds_;
  Value* batches_ = nullptr;
  Matrix left_, right_, sums_;  // a row of the first two is a step
  std::vector<ScheduledRegion> made_;
};

}  // namespace

std::vector<ScheduledRegion> pack_product(const Region& region, const Planning& planning,
                                          const edf::Signature* signature) {
  return PackedProduct(region, planning, signature).write();
}

}  // namespace vcc::compiler::gpu
