#include "compiler/cpu/emission.hpp"

#include <llvm/IR/Module.h>

#include "compiler/cpu/tasks.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/transform/small_tensors.hpp"

namespace vcc::compiler {

using namespace llvm;

void Emission::for_each_unit(Builder& builder, const Schedule& schedule, StringRef role, Value* count, Value* work,
                             function_ref<void(Value*)> body) const {
  Value* one = builder.getInt64(1);
  Value* for_work = emit_divide_up(builder, builder.getInt64(schedule.task_work), emit_max(builder, work, one));
  Value* units = emit_max(builder, for_work,
                          emit_divide_up(builder, count, builder.getInt64(schedule.threads ? schedule.tasks : 1)));
  const Region region = emit_parallel_for(builder, emit_divide_up(builder, count, units), [&](Value* task) {
    Value* first = builder.CreateMul(task, units);
    emit_for(builder, first, emit_min(builder, builder.CreateAdd(first, units), count), 1, body);
  });
  const Box box = serial_box(region, region.body());
  inline_calls(*box.function);
  forbid_loop_vectorizer(*box.function);
  tasks.push_back(
      run_on_threads(region, box, {.tasks = schedule.tasks, .task_work = 1}, {{{1, {}}}}, name + '.' + role));
}

void CalledRegion::call(Builder& builder, Value* begin, Value* end, ArrayRef<Value*> captures, bool may_stream) const {
  Value* zero = builder.getInt64(0);
  BoxOperands operands{{zero, zero, zero}, {}, builder.getInt64(may_stream ? 1 : 0), region.total(), Values(captures)};
  for (unsigned axis = 0; axis < region_axes; ++axis) {
    operands.end[axis] = region.count(axis);
    operands.iterations = builder.CreateMul(operands.iterations, region.count(axis));
  }
  operands.begin[region.first_axis()] = begin;
  operands.end[region.first_axis()] = end;
  call_box(builder, box, operands);
}

Value* CalledRegion::can_run(Builder& builder, const edf::Signature* signature) const {
  Value* holds = builder.getTrue();
  for (unsigned axis = 0; axis < region_axes; ++axis)
    holds = builder.CreateAnd(builder.CreateICmpSGT(region.count(axis), builder.getInt64(0)), holds);
  for (const std::size_t tensor : small_tensors)
    holds = builder.CreateAnd(emit_is_small(builder, signature->parameters.tensors.at(tensor)), holds);
  return holds;
}

Value* emit_whole_lines(Builder& builder, Value* bytes) {
  return builder.CreateAnd(builder.CreateAdd(bytes, builder.getInt64(edf::cache_line - 1)), ~(edf::cache_line - 1));
}

}  // namespace vcc::compiler
