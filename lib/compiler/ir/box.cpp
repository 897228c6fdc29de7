#include "compiler/ir/box.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned first_box_capture = 2 * region_axes + 2;

}  // namespace

BoxFrame::BoxFrame(Builder& builder, const Region& region) : BoxOperands() {
  SmallVector<Type*> parameters(std::size_t{2} * region_axes + 1, builder.getInt64Ty());
  parameters.push_back(builder.getPtrTy());
  parameters.append(types_of(region.captures()));
  function = start_function(builder, *region.body().getParent(), "box", builder.getVoidTy(), parameters);
  for (unsigned axis = 0; axis < region_axes; ++axis) {
    const bool exists = axis + region.traits().rank >= region_axes;
    begin[axis] = exists ? static_cast<Value*>(function->getArg(axis)) : builder.getInt64(0);
    end[axis] = exists ? static_cast<Value*>(function->getArg(region_axes + axis)) : builder.getInt64(1);
  }
  iterations = function->getArg(2 * region_axes);
  total = function->getArg(2 * region_axes + 1);
  captures = parameters_of(*function, first_box_capture);
}

void call_box(Builder& builder, const Box& box, const BoxOperands& operands) {
  SmallVector<Value*> arguments(operands.begin.begin(), operands.begin.end());
  append_range(arguments, operands.end);
  arguments.append({operands.iterations, operands.total});
  arguments.append(operands.captures);
  builder.CreateCall(box.function, arguments);
}

void call_merge(Builder& builder, const Region& region, Value* partial, Value* other, ArrayRef<Value*> captures) {
  SmallVector<Value*> arguments{partial, other};
  arguments.append(captures.begin(), captures.end());
  builder.CreateCall(&region.merge(), arguments);
}

Box serial_box(const Region& region, Function& body, unsigned unroll, Function* jammed) {
  Builder builder(region.call().getContext());
  const BoxFrame frame(builder, region);
  emit_for(builder, frame.begin[0], frame.end[0], 1, [&](Value* i) {
    emit_for(builder, frame.begin[1], frame.end[1], 1, [&](Value* j) {
      const auto call = [&](Function& function, Value* k, ArrayRef<Value*> more = {}) {
        SmallVector<Value*> arguments{i, j, k, frame.total};
        arguments.append(frame.captures);
        append_range(arguments, more);
        builder.CreateCall(&function, arguments);
      };
      Value* rest = frame.begin[2];
      if (jammed != nullptr) {
        Value* gap = builder.CreateUDiv(builder.CreateNSWSub(frame.end[2], rest), builder.getInt64(unroll));
        emit_for(builder, rest, builder.CreateNSWAdd(rest, gap), 1, [&](Value* k) { call(*jammed, k, gap); });
        rest = builder.CreateNSWAdd(rest, builder.CreateNSWMul(gap, builder.getInt64(unroll)));
      } else if (unroll > 1) {
        rest = emit_for(builder, rest, builder.CreateNSWSub(frame.end[2], builder.getInt64(unroll - 1)), unroll,
                        [&](Value* k) {
                          for (unsigned step = 0; step < unroll; ++step)
                            call(body, builder.CreateNSWAdd(k, builder.getInt64(step)));
                        });
      }
      emit_for(builder, rest, frame.end[2], 1, [&](Value* k) { call(body, k); });
    });
  });
  builder.CreateRetVoid();
  return {frame.function};
}

Box in_blocks(const Region& region, const Box& inner, const PerAxis<std::int64_t>& sides) {
  if (sides == PerAxis<std::int64_t>{}) return inner;
  Builder builder(region.call().getContext());
  const BoxFrame frame(builder, region);
  BoxOperands block = frame;
  const auto for_each_block = [&](unsigned axis, function_ref<void()> body) {
    if (sides[axis] == 0) return body();
    emit_for(builder, frame.begin[axis], frame.end[axis], sides[axis], [&](Value* begin) {
      block.begin[axis] = begin;
      block.end[axis] = emit_min(builder, builder.CreateNSWAdd(begin, builder.getInt64(sides[axis])), frame.end[axis]);
      body();
    });
  };
  for_each_block(0, [&] { for_each_block(1, [&] { for_each_block(2, [&] { call_box(builder, inner, block); }); }); });
  builder.CreateRetVoid();
  return {frame.function, inner.split_order};
}

Box unless_narrow(const Region& region, const Box& usual, unsigned axis, std::int64_t least, const Box& narrow) {
  Builder builder(region.call().getContext());
  const BoxFrame frame(builder, region);
  emit_if(
      builder, builder.CreateICmpSLT(builder.CreateSub(frame.end[axis], frame.begin[axis]), builder.getInt64(least)),
      [&] { call_box(builder, narrow, frame); }, [&] { call_box(builder, usual, frame); });
  builder.CreateRetVoid();

  return {frame.function, usual.split_order};
}

void replace_region(const Region& region, ArrayRef<Value*> extras,
                    function_ref<void(Builder&, const RegionOperands&)> emit) {
  CallInst& call = region.call();
  Builder builder(call.getContext());
  SmallVector<Value*> arguments{region.count(0), region.count(1), region.count(2), region.total()};
  append_range(arguments, extras);
  const auto first_capture = static_cast<unsigned>(arguments.size());
  arguments.append(region.captures());

  Function* function = start_function(builder, *call.getModule(), "region", builder.getVoidTy(), types_of(arguments));
  RegionOperands operands{{function->getArg(0), function->getArg(1), function->getArg(2)},
                          function->getArg(3),
                          parameters_of(*function, first_capture),
                          parameters_of(*function, region_axes + 1)};
  operands.extras.truncate(extras.size());
  Value* has_iterations = builder.getTrue();
  for (Value* count : operands.counts)
    has_iterations = builder.CreateAnd(builder.CreateICmpSGT(count, builder.getInt64(0)), has_iterations);
  emit_if(builder, has_iterations, [&] { emit(builder, operands); });
  builder.CreateRetVoid();

  Builder(&call).CreateCall(function, arguments);
  call.eraseFromParent();
}

void run_in_place(const Region& region, const Box& box) {
  replace_region(region, {}, [&](Builder& builder, const RegionOperands& operands) {
    Value* zero = builder.getInt64(0);
    call_box(builder, box, {{zero, zero, zero}, operands.counts, zero, operands.total, operands.captures});
  });
}

bool serialise_regions(Function& function) {
  const std::vector<Region> regions = Region::in(function);
  for (const Region& region : regions) {
    Function* body = copy_of(region.body());
    serialise_regions(*body);
    run_in_place(region, serial_box(region, *body));
  }
  if (!regions.empty()) inline_bodies(function);
  return !regions.empty();
}

}  // namespace vcc::compiler
