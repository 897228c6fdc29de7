#include "compiler/gpu/frame.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/gpu/failures.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

constexpr std::uint64_t word_bytes = 8;

// CUDA reserves a kernel's stack for every thread that the card can hold, which on an H100 makes 1.1 GB of this.
constexpr std::uint64_t most_stack_bytes = 4 << 10;
// No allocation promises more.
constexpr Align frame_alignment = Align::Constant<64>();

Value* word_in(Builder& builder, Value* row, unsigned position) {
  return builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), row, position);
}

Value* as_device_address(Builder& builder, Value* word) {
  return builder.CreateAddrSpaceCast(builder.CreateIntToPtr(word, builder.getPtrTy(global_space)), builder.getPtrTy());
}

Value* number_in_grid(Builder& builder) {
  Value* number = builder.getInt64(0);
  for (const auto& [index, size] : {std::pair{Id::Block, Id::GridSize}, {Id::Thread, Id::BlockSize}}) {
    for (unsigned axis = 0; axis < region_axes; ++axis) {
      number = builder.CreateMul(number, emit_id(builder, size, axis));
      number = builder.CreateAdd(number, emit_id(builder, index, axis));
    }
  }
  return number;
}

}  // namespace

WordRow::WordRow(const Region& region, Deferral deferral, ScalarEvolution& evolution)
    : region_(region),
      deferral_(std::move(deferral)),
      total_words_(region.is_reduction() ? divideCeil(region.traits().total_size, word_bytes) : 0),
      words_(edf::Own + total_words_),
      operands_(region.captures()) {
  const auto note_range = [&](unsigned word, Value* value, const ConstantRange& known) {
    if (!value->getType()->isIntegerTy(64)) return;
    const ConstantRange range =
        evolution.getSignedRange(evolution.getSCEV(value)).intersectWith(known, ConstantRange::Signed);
    if (!range.isFullSet() && !range.isEmptySet()) ranges_.emplace(word, range);
  };
  for (unsigned axis = 0; axis < region_axes; ++axis)
    note_range(edf::Counts + axis, region.count(axis), {APInt(64, 1), APInt::getSignedMinValue(64)});

  const std::size_t captures = operands_.size();
  operands_.append(deferral_.replace.captures);
  for (const auto& [position, value] : enumerate(operands_)) {
    const bool is_used =
        position >= captures || !region.body().getArg(Region::first_body_capture + position)->use_empty() ||
        (region.is_reduction() && !region.merge().getArg(Region::first_merge_capture + position)->use_empty());
    places_.push_back(is_used ? std::optional(words_) : std::nullopt);
    if (!is_used) continue;
    if (position < captures && !is_contained(deferral_.captures, position))
      note_range(words_, value, ConstantRange::getFull(64));
    words_ += divideCeil(region.call().getDataLayout().getTypeStoreSize(value->getType()), word_bytes);
  }
}

Value* WordRow::pack(Builder& builder) const {
  const RegionTraits traits = region_.traits();
  Value* row = emit_local_bytes(builder, words_ * word_bytes, Align(word_bytes));
  const auto set = [&](unsigned position, Value* value) {
    builder.CreateAlignedStore(value, word_in(builder, row, position), Align(word_bytes));
  };
  builder.CreateMemSet(row, builder.getInt8(0), words_ * word_bytes, Align(word_bytes));
  for (unsigned axis = 0; axis < region_axes; ++axis) set(edf::Counts + axis, region_.count(axis));
  if (total_words_ != 0)
    builder.CreateMemCpy(word_in(builder, row, edf::Own), Align(word_bytes), region_.total(), traits.total_alignment,
                         traits.total_size);
  for (const auto& [place, operand] : zip(places_, operands_))
    if (place) set(*place, operand);
  return row;
}

KernelFrame::KernelFrame(Builder& builder, const WordRow& row, const Twine& name, unsigned most_threads)
    : counts(), partial(ConstantPointerNull::get(builder.getPtrTy())), builder_(builder), row_(row) {
  const Region& region = row.region();
  const unsigned words = row.words() + edf::added_words;
  const bool is_direct = words <= edf::most_direct_words;
  function = start_function(builder, *region.call().getModule(), name, builder.getVoidTy(),
                            SmallVector<Type*>(is_direct ? words : 1, builder.getInt64Ty()));
  function->setLinkage(GlobalValue::ExternalLinkage);
  function->setCallingConv(CallingConv::PTX_Kernel);
  function->setConvergent();
  function->addFnAttr("nvvm.maxntid", std::to_string(most_threads));
  function->addFnAttr("no-builtins");
  if (is_direct) {
    words_ = emit_local_bytes(builder, words * word_bytes, Align(word_bytes));
    for (Argument& word : function->args()) builder.CreateStore(&word, word_in(builder, words_, word.getArgNo()));
    for (const auto& [word, range] : row.ranges())
      function->addParamAttr(word, Attribute::get(builder.getContext(), Attribute::Range, range));
  } else {
    words_ = as_device_address(builder, function->getArg(0));
  }

  for (unsigned axis = 0; axis < region_axes; ++axis)
    counts[axis] = isa<ConstantInt>(region.count(axis)) ? region.count(axis) : word(edf::Counts + axis);
  for (const edf::Word given : {edf::Constants, edf::Failure, edf::Partials}) given_[given] = address(given);
  frames_ = cast<Instruction>(added_address(edf::Frames));
  may_run = are_gates_clear();
  if (const std::uint64_t bytes = row.total_words() * word_bytes; bytes != 0) {
    partial = emit_local_bytes(builder, bytes, std::max(region.traits().total_alignment, Align(word_bytes)));
    builder.CreateMemCpy(partial, Align(word_bytes), word_in(builder, words_, edf::Own), Align(word_bytes), bytes);
  }
  unpack_captures();
}

// The kernels that wrote those records have ended, so all threads decide alike.
Value* KernelFrame::are_gates_clear() const {
  Type* type = builder_.getInt32Ty();
  Value* found = emit_local(builder_, type);
  builder_.CreateStore(builder_.getInt32(edf::Clear), found);
  emit_if(builder_, builder_.CreateIsNotNull(added_word(edf::Gates)), [&] {
    Value* states = builder_.getInt32(edf::Clear);
    for (unsigned gate = 0; gate < edf::most_gates; ++gate)
      states = builder_.CreateOr(builder_.CreateLoad(type, added_address(edf::Gates + gate)), states);
    builder_.CreateStore(states, found);
    emit_if(builder_,
            builder_.CreateAnd(builder_.CreateIsNotNull(states), builder_.CreateIsNotNull(word(edf::Failure))),
            [&] { builder_.CreateStore(builder_.getInt32(edf::Stopped), given_[edf::Failure]); });
  });
  return builder_.CreateIsNull(builder_.CreateLoad(type, found));
}

void KernelFrame::unpack_captures() {
  for (const auto& [position, type] : enumerate(types_of(row_.operands()))) {
    const auto place = row_.word_of(position);
    captures.push_back(!place ? Constant::getNullValue(type)
                       : type->isPointerTy()
                           ? address(*place)
                           : builder_.CreateAlignedLoad(type, word_in(builder_, words_, *place), Align(word_bytes)));
  }
  const Deferral& deferral = row_.deferral();
  if (deferral.captures.empty()) return;
  Values arguments;
  for (const unsigned late : deferral.captures)
    builder_.CreateStore(captures[late], arguments.emplace_back(emit_local(builder_, captures[late]->getType())));
  append_range(arguments, ArrayRef(captures).take_back(deferral.replace.captures.size()));
  emit_if(builder_, may_run, [&] { builder_.CreateCall(deferral.replace.function, arguments); });
  captures.pop_back_n(deferral.replace.captures.size());
  for (const auto& [late, place] : zip(deferral.captures, arguments))
    captures[late] = builder_.CreateLoad(captures[late]->getType(), place);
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

Value* KernelFrame::result_place(Value* number) const {
  return builder_.CreateGEP(ArrayType::get(builder_.getInt64Ty(), row_.total_words()), given_[edf::Partials], number);
}

void KernelFrame::deliver(Value* place) const {
  builder_.CreateMemCpy(place, Align(word_bytes), partial, Align(word_bytes), row_.total_words() * word_bytes);
}

std::uint64_t KernelFrame::move_large_locals() const {
  const auto size_of = [](const AllocaInst* local) {
    return local->getAllocationSize(local->getDataLayout())->getFixedValue();
  };
  SmallVector<AllocaInst*> locals;
  for (Instruction& instruction : function->front())
    if (auto* local = dyn_cast<AllocaInst>(&instruction);
        local != nullptr && local != words_ && local->getAlign() <= frame_alignment)
      locals.push_back(local);
  llvm::sort(locals, [&](const AllocaInst* first, const AllocaInst* second) {
    return size_of(first) != size_of(second) ? size_of(first) > size_of(second) : first->comesBefore(second);
  });

  SmallVector<std::pair<AllocaInst*, std::uint64_t>> moved;
  std::uint64_t bytes = 0;
  std::uint64_t left = local_bytes(*function);
  for (AllocaInst* local : locals) {
    if (left <= most_stack_bytes || size_of(local) < most_stack_bytes / 16) break;
    left -= size_of(local);
    moved.emplace_back(local, bytes);
    bytes += alignTo(size_of(local), frame_alignment);
  }
  if (moved.empty()) return 0;
  Builder builder(frames_->getNextNode());
  Value* own = builder.CreatePtrAdd(frames_, builder.CreateMul(number_in_grid(builder), builder.getInt64(bytes)));
  for (const auto& [local, offset] : moved) {
    for (User* user : make_early_inc_range(local->users()))
      if (isa<LifetimeIntrinsic>(user)) cast<Instruction>(user)->eraseFromParent();
    local->replaceAllUsesWith(builder.CreatePtrAdd(own, builder.getInt64(offset)));
    local->eraseFromParent();
  }
  return bytes;
}

std::uint64_t KernelFrame::finish(bool may_move_locals) {
  builder_.CreateRetVoid();
  keep_loops_rolled(*function);
  inline_calls(*function);
  return_on_failure(*function);
  for (CallInst* call : calls_to(*function, given_address_name)) {
    call->replaceAllUsesWith(given_[cast<ConstantInt>(call->getArgOperand(0))->getZExtValue()]);
    call->eraseFromParent();
  }
  return may_move_locals ? move_large_locals() : 0;
}

}  // namespace vcc::compiler::gpu
