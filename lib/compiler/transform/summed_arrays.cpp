#include "compiler/transform/summed_arrays.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/transform/small_tensors.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::uint64_t most_chunks = 64;
constexpr std::uint64_t least_trips = 8;         // of a chunk
constexpr std::uint64_t least_additions = 8;     // of a chunk, for each cell of its copy
constexpr std::uint64_t largest_copy = 1 << 20;  // a larger array gives the loop inside enough to share
constexpr std::uint64_t most_scratch = 16 << 20;
constexpr std::uint64_t line_bytes = 64;

// After the region's own captures come its count, the length of a chunk, and these for each copy.
enum CopyCapture : unsigned { Base, First, Scratch, Pitch, CapturesPerCopy };

std::uint64_t cell_bytes(const SummedArray& array) { return array.cell->getScalarSizeInBits() / 8; }

Value* add(Builder& builder, Value* left, Value* right) {
  if (left->getType()->isIntegerTy()) return builder.CreateAdd(left, right);
  FastMathFlags any_order;
  any_order.setAllowReassoc();
  any_order.setNoSignedZeros();
  return builder.CreateFAddFMF(left, right, any_order);
}

}  // namespace

Chunks::Chunks(Builder& builder, ArrayRef<SummedArray> arrays, Value* trips, const ExactValues& values,
               TripEmitter trip, const edf::Signature& signature)
    : count_(
          emit_min(builder, builder.CreateSDiv(trips, builder.getInt64(least_trips)), builder.getInt64(most_chunks))),
      pay_(builder.getTrue()) {
  const auto emit = [&](const Formula& formula) {
    return builder.CreateFreeze(emit_formula(builder, formula, values, trip));
  };
  for (const SummedArray& array : arrays) {
    Value* first = nullptr;
    Value* end = nullptr;
    for (const auto& [low, high] : array.ranges) {
      pay_ = builder.CreateAnd(emit_test(builder, high - low, values, trip), pay_);
      first = first == nullptr ? emit(low) : emit_min(builder, first, emit(low));
      end = end == nullptr ? emit(high) : emit_max(builder, end, emit(high));
    }
    if (array.ranges.empty()) {
      const auto bounds = emit_tensor_bounds(
          builder,
          *std::ranges::find(signature.parameters.tensors, *argument_slot(*array.base), &edf::TensorUse::first_slot));
      first = builder.CreateSub(bounds.first, builder.CreatePtrToInt(array.base, builder.getInt64Ty()));
      end = builder.CreateAdd(first, builder.CreateSub(bounds.second, bounds.first));
    }
    Value* bytes = builder.CreateSub(end, first);
    copies_.push_back({&array, first, bytes});
    pay_ = builder.CreateAnd(builder.CreateICmpULE(bytes, builder.getInt64(largest_copy)), pay_);

    Value* divisor = emit_max(builder, bytes, builder.getInt64(1));
    Value* additions = builder.CreateMul(trips, emit(array.additions_per_trip));
    Value* affordable =
        builder.CreateUDiv(builder.CreateMul(builder.CreateUDiv(additions, builder.getInt64(least_additions)),
                                             builder.getInt64(cell_bytes(array))),
                           divisor);
    count_ = emit_min(builder, emit_min(builder, count_, affordable),
                      builder.CreateUDiv(builder.getInt64(most_scratch), divisor));
  }
  pay_ = builder.CreateAnd(builder.CreateICmpSGT(count_, builder.getInt64(1)), pay_);
}

Function& Chunks::write_chunk(const Region& region, ArrayRef<Value*> captures) const {
  Builder builder(region.call().getContext());
  SmallVector<Type*> parameters(region.body().getFunctionType()->params().take_front(Region::first_body_capture));
  append_range(parameters, types_of(captures));
  Function& chunk = *start_function(builder, *region.call().getModule(), "body", builder.getVoidTy(), parameters);
  Region::describe(chunk, region.traits());
  const Values all = parameters_of(chunk);
  Values arguments(ArrayRef(all).take_front(region.body().arg_size()));
  const ArrayRef<Value*> added = ArrayRef(all).drop_front(arguments.size());
  Value* number = all[region_axes - 1];

  for (const auto& [place, copy] : enumerate(copies_)) {
    const ArrayRef<Value*> own = added.slice(2 + place * CapturesPerCopy, CapturesPerCopy);
    Value* cells = builder.CreatePtrAdd(own[Scratch], builder.CreateMul(number, own[Pitch]));
    builder.CreateMemSet(cells, builder.getInt8(0), own[Pitch], Align(line_bytes));
    for (const auto& [capture, argument] : zip(region.captures(), drop_begin(arguments, Region::first_body_capture))) {
      if (!capture->getType()->isPointerTy() || getUnderlyingObject(capture, 0) != copy.array->base) continue;
      Value* offset = capture == copy.array->base ? builder.getInt64(0)
                                                  : builder.CreatePtrDiff(builder.getInt8Ty(), argument, own[Base]);
      argument = builder.CreatePtrAdd(cells, builder.CreateSub(offset, own[First]));
    }
  }
  Value* begin = builder.CreateNSWMul(number, added[1]);
  emit_for(builder, begin, emit_min(builder, builder.CreateNSWAdd(begin, added[1]), added[0]), 1, [&](Value* index) {
    arguments[region_axes - 1] = index;
    builder.CreateCall(&region.body(), arguments);
  });
  builder.CreateRetVoid();
  return chunk;
}

// A cell that got nothing is left alone, since it may be another field's, or outside the tensor.
void Chunks::add_copies(Builder& outside, const Copy& copy, Value* scratch, Value* pitch) const {
  Module& module = *outside.GetInsertBlock()->getModule();
  Type* cell = copy.array->cell;
  const Values captures{outside.CreatePtrAdd(copy.array->base, copy.first), scratch, pitch, count_};
  Builder builder(module.getContext());
  SmallVector<Type*> parameters(region_axes, builder.getInt64Ty());
  parameters.push_back(builder.getPtrTy());
  append_range(parameters, types_of(captures));
  Function& body = *start_function(builder, module, "body", builder.getVoidTy(), parameters);
  Region::describe(body, {});
  const Values own = parameters_of(body, Region::first_body_capture);
  Value* index = body.getArg(region_axes - 1);

  Value* total = emit_local(builder, cell);
  builder.CreateStore(Constant::getNullValue(cell), total);
  emit_for(builder, builder.getInt64(0), own[3], 1, [&](Value* chunk) {
    Value* part = builder.CreateLoad(
        cell, builder.CreateGEP(cell, builder.CreatePtrAdd(own[1], builder.CreateMul(chunk, own[2])), index));
    builder.CreateStore(add(builder, builder.CreateLoad(cell, total), part), total);
  });
  Value* sum = builder.CreateLoad(cell, total);
  emit_if(builder, builder.CreateIsNotNull(builder.CreateBitCast(sum, builder.getIntNTy(cell->getScalarSizeInBits()))),
          [&] {
            Value* place = builder.CreateGEP(cell, own[0], index);
            builder.CreateStore(add(builder, builder.CreateLoad(cell, place), sum), place);
          });
  builder.CreateRetVoid();

  Value* none = Constant::getNullValue(outside.getPtrTy());
  Values operands{&body,
                  none,
                  none,
                  outside.getInt64(1),
                  outside.getInt64(1),
                  outside.CreateUDiv(copy.bytes, outside.getInt64(cell_bytes(*copy.array)))};
  operands.append(captures);
  outside.CreateCall(Region::declare(module), operands);
}

void Chunks::share_out(const Region& region) const {
  CallInst& call = region.call();
  Module& module = *call.getModule();
  Builder builder(&call);
  Value* host = call.getFunction()->getArg(0);
  Value* trips = region.count(region_axes - 1);
  Values captures = region.captures();
  captures.append({trips, emit_divide_up(builder, trips, count_)});
  const std::size_t first_added = captures.size();
  for (const Copy& copy : copies_) {
    Value* pitch = builder.CreateAnd(builder.CreateAdd(copy.bytes, builder.getInt64(line_bytes - 1)), -line_bytes);
    Value* scratch = builder.CreateCall(
        module.getOrInsertFunction(allocate_name, builder.getPtrTy(), builder.getPtrTy(), builder.getInt64Ty()),
        {host, builder.CreateMul(pitch, count_)});
    captures.append({copy.array->base, copy.first, scratch, pitch});
  }

  Function& body = region.body();
  Function& chunk = write_chunk(region, captures);
  Values operands{&chunk, call.getArgOperand(1), region.total(), region.count(0), region.count(1), count_};
  operands.append(captures);
  Function* merge = region.is_reduction() ? &region.merge() : nullptr;
  if (merge != nullptr) {
    SmallVector<Type*> parameters(Region::first_merge_capture, builder.getPtrTy());
    append_range(parameters, types_of(captures));
    ValueToValueMapTy map;
    operands[1] = copy_with_parameters(*merge, parameters, map);
  }
  builder.CreateCall(Region::declare(module), operands);
  for (const auto& [place, copy] : enumerate(copies_)) {
    const ArrayRef<Value*> own = ArrayRef(captures).slice(first_added + place * CapturesPerCopy, CapturesPerCopy);
    add_copies(builder, copy, own[Scratch], own[Pitch]);
    builder.CreateCall(
        module.getOrInsertFunction(release_name, builder.getVoidTy(), builder.getPtrTy(), builder.getPtrTy()),
        {host, own[Scratch]});
  }
  call.eraseFromParent();
  inline_bodies(chunk);
  body.eraseFromParent();
  if (merge != nullptr) merge->eraseFromParent();
}

}  // namespace vcc::compiler
