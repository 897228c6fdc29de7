#include "compiler/gpu/frame.hpp"

#include <llvm/IR/Module.h>

#include "compiler/gpu/failures.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

constexpr std::uint64_t word_bytes = 8;

Value* word_in(Builder& builder, Value* row, unsigned position) {
  return builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), row, position);
}

Value* as_device_address(Builder& builder, Value* word) {
  return builder.CreateAddrSpaceCast(builder.CreateIntToPtr(word, builder.getPtrTy(global_space)), builder.getPtrTy());
}

}  // namespace

WordRow::WordRow(const Region& region)
    : traits_(region.traits()),
      total_words_(region.is_reduction() ? divideCeil(traits_.total_size, word_bytes) : 0),
      words_(edf::Own + total_words_) {
  for (const auto& [capture, value] : enumerate(region.captures())) {
    const bool is_used =
        !region.body().getArg(Region::first_body_capture + capture)->use_empty() ||
        (region.is_reduction() && !region.merge().getArg(Region::first_merge_capture + capture)->use_empty());
    places_.push_back(is_used ? std::optional(words_) : std::nullopt);
    if (is_used) words_ += divideCeil(region.call().getDataLayout().getTypeStoreSize(value->getType()), word_bytes);
  }
}

Value* WordRow::pack(Builder& builder, const RegionOperands& operands) const {
  Value* row = emit_local_bytes(builder, words_ * word_bytes, Align(word_bytes));
  const auto set = [&](unsigned position, Value* value) {
    builder.CreateAlignedStore(value, word_in(builder, row, position), Align(word_bytes));
  };
  builder.CreateMemSet(row, builder.getInt8(0), words_ * word_bytes, Align(word_bytes));
  for (const auto& [axis, count] : enumerate(operands.counts)) set(edf::Counts + axis, count);
  if (total_words_ != 0)
    builder.CreateMemCpy(word_in(builder, row, edf::Own), Align(word_bytes), operands.total, traits_.total_alignment,
                         traits_.total_size);
  for (const auto& [place, capture] : zip(places_, operands.captures))
    if (place) set(*place, capture);
  return row;
}

KernelFrame::KernelFrame(Builder& builder, const Region& region, const Twine& name, unsigned most_threads)
    : counts(), partial(ConstantPointerNull::get(builder.getPtrTy())), builder_(builder), row_(region) {
  const bool is_direct = row_.words() <= edf::most_direct_words;
  function = start_function(builder, *region.call().getModule(), name, builder.getVoidTy(),
                            SmallVector<Type*>(is_direct ? row_.words() : 1, builder.getInt64Ty()));
  function->setLinkage(GlobalValue::ExternalLinkage);
  function->setCallingConv(CallingConv::PTX_Kernel);
  function->setConvergent();
  function->addFnAttr("nvvm.maxntid", std::to_string(most_threads));
  function->addFnAttr("no-builtins");
  if (is_direct) {
    words_ = emit_local_bytes(builder, row_.words() * word_bytes, Align(word_bytes));
    for (Argument& word : function->args()) builder.CreateStore(&word, word_in(builder, words_, word.getArgNo()));
  } else {
    words_ = as_device_address(builder, function->getArg(0));
  }

  for (unsigned axis = 0; axis < region_axes; ++axis)
    counts[axis] = isa<ConstantInt>(region.count(axis)) ? region.count(axis) : word(edf::Counts + axis);
  for (const edf::Word given : {edf::Constants, edf::Failure, edf::Partials}) given_[given] = address(given);
  if (const std::uint64_t bytes = row_.total_words() * word_bytes; bytes != 0) {
    partial = emit_local_bytes(builder, bytes, std::max(region.traits().total_alignment, Align(word_bytes)));
    builder.CreateMemCpy(partial, Align(word_bytes), word_in(builder, words_, edf::Own), Align(word_bytes), bytes);
  }
  for (const auto& [capture, type] : enumerate(types_of(region.captures()))) {
    const auto place = row_.word_of(capture);
    captures.push_back(!place ? Constant::getNullValue(type)
                       : type->isPointerTy()
                           ? address(*place)
                           : builder.CreateAlignedLoad(type, word_in(builder, words_, *place), Align(word_bytes)));
  }
}

Value* KernelFrame::word(unsigned position) const {
  return builder_.CreateLoad(builder_.getInt64Ty(), word_in(builder_, words_, position));
}

// The control code has no other addresses to give than those of device memory.
Value* KernelFrame::address(unsigned position) const { return as_device_address(builder_, word(position)); }

SmallVector<Value*> KernelFrame::arguments(const PerAxis<Value*>& indices) const {
  SmallVector<Value*> all(indices.begin(), indices.end());
  all.push_back(partial);
  all.append(captures);
  return all;
}

void KernelFrame::for_share(unsigned axis, Value* first, Value* step, function_ref<void(Value*)> body) const {
  // The grid is then one thread deep along that axis.
  if (counts[axis] == builder_.getInt64(1) && axis + 1 != region_axes) return body(builder_.getInt64(0));
  if (step == nullptr) return emit_if(builder_, builder_.CreateICmpSLT(first, counts[axis]), [&] { body(first); });
  emit_for(builder_, first, counts[axis], step, body);
}

void KernelFrame::deliver(Value* number) const {
  const std::uint64_t bytes = row_.total_words() * word_bytes;
  Value* place = builder_.CreatePtrAdd(given_[edf::Partials], builder_.CreateMul(number, builder_.getInt64(bytes)));
  builder_.CreateMemCpy(place, Align(word_bytes), partial, Align(word_bytes), bytes);
}

void KernelFrame::finish() {
  builder_.CreateRetVoid();
  keep_loops_rolled(*function);
  inline_calls(*function);
  return_on_failure(*function);
  for (CallInst* call : calls_to(*function, given_address_name)) {
    call->replaceAllUsesWith(given_[cast<ConstantInt>(call->getArgOperand(0))->getZExtValue()]);
    call->eraseFromParent();
  }
}

}  // namespace vcc::compiler::gpu
