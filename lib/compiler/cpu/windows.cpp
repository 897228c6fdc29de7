#include "compiler/cpu/windows.hpp"

#include "compiler/analysis/intervals.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// All its indices, but only these rows.
PerAxis<Interval> box_of(Builder& builder, const Region& region, Interval rows) {
  PerAxis<Interval> box{};
  for (unsigned axis = 0; axis < region_axes; ++axis)
    box[axis] = axis == region.first_axis()
                    ? rows
                    : Interval{builder.getInt64(0), builder.CreateSub(region.count(axis), builder.getInt64(1))};
  return box;
}

Value* divide_down(Builder& builder, Value* amount, Value* divisor) {
  Value* lowered = builder.CreateSub(amount, builder.CreateSub(divisor, builder.getInt64(1)));
  return builder.CreateSDiv(builder.CreateSelect(builder.CreateIsNeg(amount), lowered, amount), divisor);
}

// Its first and its last byte.
Interval bytes_of(Builder& builder, CallInst& allocation) {
  Value* begin = builder.CreatePtrToInt(&allocation, builder.getInt64Ty());
  return {begin, builder.CreateAdd(begin, builder.CreateSub(allocation.getArgOperand(1), builder.getInt64(1)))};
}

}  // namespace

Windows::Windows(Builder& builder, const Pipeline& pipeline, ArrayRef<Function*> bodies)
    : are_rows_apart(builder.getTrue()), builder_(builder), pipeline_(pipeline), bodies_(bodies) {
  find_layouts();
  const std::size_t last = pipeline.stages.size() - 1;
  advance_ = write_closure(builder, "advance", {builder.getPtrTy(), builder.getInt64Ty(), builder.getInt64Ty()},
                           [&](const Values& parameters) {
                             Value* state = parameters[0];
                             for (std::size_t stage = 0; stage < last; ++stage) {
                               set(state, stage, WantedFirst, builder.getInt64(INT64_MAX));
                               set(state, stage, WantedEnd, ConstantInt::getSigned(builder.getInt64Ty(), INT64_MIN));
                             }
                             want_inputs(state, last, parameters[1], parameters[2]);
                             for (std::size_t stage = last; stage-- != 0;) {
                               move_window(state, stage);
                               const auto [begin, end] = new_rows(state, stage);
                               emit_if(builder, builder.CreateICmpSLT(begin, end),
                                       [&] { want_inputs(state, stage, begin, end); });
                             }
                           });
  advance_.function->addFnAttr(Attribute::NoInline);
}

void Windows::find_layouts() {
  Value* zero = builder_.getInt64(0);
  for (const Pipeline::Scratch& tensor : pipeline_.scratch) {
    const Region& writer = pipeline_.stages[tensor.writer];
    Function& body = *bodies_[tensor.writer];
    const SmallVector<Instruction*> stores = pipeline_.accesses_to(tensor, tensor.writer, body);
    const Interval rows{zero, builder_.CreateSub(writer.count(writer.first_axis()), builder_.getInt64(1))};
    Intervals intervals(builder_, body, box_of(builder_, writer, rows), writer.captures());
    const Argument* index = body.getArg(writer.first_axis());
    const Polynomial stride = intervals.addresses().step(*stores.front(), *index).value_or(Polynomial(0));
    // Rows may differ in length, so this lays them all over the first.
    const Interval row = intervals.bytes_of(stores, stride * Polynomial::variable(index));
    const Interval step = intervals.of(stride);
    const Interval all = bytes_of(builder_, *tensor.allocation);
    are_rows_apart = builder_.CreateAnd({are_rows_apart, builder_.CreateICmpEQ(step.low, step.high),
                                         builder_.CreateICmpSGT(step.low, zero),
                                         builder_.CreateICmpSLE(step.low, tensor.allocation->getArgOperand(1)),
                                         builder_.CreateICmpULT(builder_.CreateSub(row.high, row.low), step.low),
                                         builder_.CreateICmpSGE(row.low, builder_.CreateSub(all.low, step.low)),
                                         builder_.CreateICmpSLE(row.low, all.high)});
    layouts.push_back({row.low, step.low});
  }
}

// A load outside its tensor is one that a condition prevents.
void Windows::want_inputs(Value* state, std::size_t stage, Value* begin, Value* end) const {
  const Region& region = pipeline_.stages[stage];
  Intervals intervals(builder_, *bodies_[stage],
                      box_of(builder_, region, {begin, builder_.CreateSub(end, builder_.getInt64(1))}),
                      region.captures());
  for (const auto& [tensor, layout] : zip(pipeline_.scratch, layouts)) {
    const SmallVector<Instruction*> loads = pipeline_.accesses_to(tensor, stage, *bodies_[stage]);
    if (tensor.writer == stage || loads.empty()) continue;
    const Interval read = intervals.bytes_of(loads);
    const Interval all = bytes_of(builder_, *tensor.allocation);
    const Interval bytes{emit_max(builder_, read.low, all.low), emit_min(builder_, read.high, all.high)};
    emit_if(builder_, builder_.CreateICmpSLE(bytes.low, bytes.high), [&] {
      const auto row_of = [&](Value* address) {
        return divide_down(builder_, builder_.CreateSub(address, layout.origin), layout.row_bytes);
      };
      Value* first = row_of(bytes.low);
      Value* after = builder_.CreateAdd(row_of(bytes.high), builder_.getInt64(1));
      set(state, tensor.writer, WantedFirst, emit_min(builder_, get(state, tensor.writer, WantedFirst), first));
      set(state, tensor.writer, WantedEnd, emit_max(builder_, get(state, tensor.writer, WantedEnd), after));
    });
  }
}

void Windows::move_window(Value* state, std::size_t stage) const {
  Value* old_first = get(state, stage, First);
  Value* old_end = get(state, stage, End);
  Value* first = get(state, stage, WantedFirst);
  Value* end = get(state, stage, WantedEnd);
  Value* is_wanted = builder_.CreateICmpSLT(first, end);
  first = builder_.CreateSelect(is_wanted, first, old_first);
  end = builder_.CreateSelect(is_wanted, end, old_end);
  Value* moves_down = builder_.CreateICmpSGE(first, old_first);
  Value* kept_end = builder_.CreateSelect(moves_down, emit_max(builder_, old_end, first), first);
  set(state, stage, OldFirst, old_first);
  set(state, stage, First, first);
  set(state, stage, KeptEnd, kept_end);
  set(state, stage, End, emit_max(builder_, end, kept_end));
}

std::pair<Value*, Value*> Windows::new_rows(Value* state, std::size_t stage) const {
  const Region& region = pipeline_.stages[stage];
  return {emit_max(builder_, get(state, stage, KeptEnd), builder_.getInt64(0)),
          emit_min(builder_, get(state, stage, End), region.count(region.first_axis()))};
}

Value* Windows::held_rows(Value* state, std::size_t stage) const {
  Value* end = get(state, stage, End);
  return builder_.CreateSub(end, get(state, stage, First));
}

Value* Windows::new_state() const {
  const std::uint64_t bytes = sizeof(std::int64_t) * Fields * pipeline_.stages.size();
  Value* state = emit_local_bytes(builder_, bytes, Align(8));
  builder_.CreateMemSet(state, builder_.getInt8(0), bytes, Align(8));
  return state;
}

Value* Windows::place(Value* state, std::size_t stage, Field field) const {
  return builder_.CreateConstGEP1_64(builder_.getInt64Ty(), state, stage * Fields + field);
}

Value* Windows::get(Value* state, std::size_t stage, Field field) const {
  return builder_.CreateLoad(builder_.getInt64Ty(), place(state, stage, field));
}

void Windows::set(Value* state, std::size_t stage, Field field, Value* value) const {
  builder_.CreateStore(value, place(state, stage, field));
}

}  // namespace vcc::compiler
