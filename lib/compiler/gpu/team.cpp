#include "compiler/gpu/team.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>

#include "edf/gpu_image.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;
using edf::warp_size;

namespace {

constexpr std::uint64_t shuffle_bytes = 4;

// A value that is being combined, as whole words.
class Exchange {
 public:
  Exchange(Builder& builder, Value* scratch, std::uint64_t bytes, Align alignment, Team::Merge merge)
      : builder_(builder),
        scratch_(scratch),
        bytes_(alignTo(bytes, shuffle_bytes)),
        own_(emit_local_bytes(builder, bytes_, std::max(alignment, Align(shuffle_bytes)))),
        other_(emit_local_bytes(builder, bytes_, own_->getAlign())),
        merge_(merge) {
    builder.CreateStore(builder.getInt32(0), word(own_, bytes_ - shuffle_bytes));
  }

  Value* own() const { return own_; }

  void by_shuffles() {
    for (unsigned distance = warp_size / 2; distance != 0; distance /= 2) merge_with_lane(builder_.getInt64(distance));
    Value* warps = builder_.CreateUDiv(Team::size(builder_), builder_.getInt64(warp_size));
    emit_if(builder_, builder_.CreateICmpUGT(warps, builder_.getInt64(1)), [&] {
      Value* lane = Team::lane(builder_);
      emit_if(builder_, builder_.CreateIsNull(builder_.CreateURem(lane, builder_.getInt64(warp_size))),
              [&] { copy(slot(builder_.CreateUDiv(lane, builder_.getInt64(warp_size))), own_); });
      emit_block_barrier(builder_);
      copy(own_, slot(builder_.CreateAnd(lane, builder_.CreateSub(warps, builder_.getInt64(1)))));
      emit_block_barrier(builder_);
      for (unsigned distance = 1; distance < warp_size / 2; distance *= 2)
        emit_if(builder_, builder_.CreateICmpULT(builder_.getInt64(distance), warps),
                [&] { merge_with_lane(builder_.getInt64(distance)); });
    });
    // The lanes have merged in different orders.
    shuffle(own_, Intrinsic::nvvm_shfl_sync_idx_i32, builder_.getInt64(0));
  }

  // In two rounds, since a barrier in a loop is what OpenCL compilers are worst at.
  void by_shared_memory() {
    constexpr std::int64_t gatherers = 8;
    Value* lane = Team::lane(builder_);
    const auto merge_slot = [&](Value* position) {
      copy(other_, slot(position));
      merge_(own_, other_);
    };
    copy(slot(lane), own_);
    emit_block_barrier(builder_);
    emit_if(builder_, builder_.CreateICmpULT(lane, builder_.getInt64(gatherers)), [&] {
      emit_for(builder_, builder_.CreateAdd(lane, builder_.getInt64(gatherers)), Team::size(builder_), gatherers,
               merge_slot);
      copy(slot(lane), own_);
    });
    emit_block_barrier(builder_);
    copy(own_, scratch_);
    emit_for(builder_, builder_.getInt64(1), emit_min(builder_, Team::size(builder_), builder_.getInt64(gatherers)), 1,
             merge_slot);
    emit_block_barrier(builder_);
  }

 private:
  Value* word(Value* value, std::uint64_t offset) { return builder_.CreatePtrAdd(value, builder_.getInt64(offset)); }
  Value* slot(Value* position) {
    return builder_.CreatePtrAdd(scratch_, builder_.CreateMul(position, builder_.getInt64(bytes_)));
  }

  void copy(Value* to, Value* from) {
    for (std::uint64_t offset = 0; offset < bytes_; offset += shuffle_bytes)
      builder_.CreateStore(builder_.CreateLoad(builder_.getInt32Ty(), word(from, offset)), word(to, offset));
  }

  void shuffle(Value* to, Intrinsic::ID how, Value* lane) {
    for (std::uint64_t offset = 0; offset < bytes_; offset += shuffle_bytes) {
      Value* given = builder_.CreateFreeze(builder_.CreateLoad(builder_.getInt32Ty(), word(own_, offset)));
      Value* taken = builder_.CreateIntrinsic(
          how, {builder_.getInt32(~0U), given, builder_.CreateTrunc(lane, builder_.getInt32Ty()),
                builder_.getInt32(warp_size - 1)});
      builder_.CreateStore(taken, word(to, offset));
    }
  }

  void merge_with_lane(Value* distance) {
    shuffle(other_, Intrinsic::nvvm_shfl_sync_bfly_i32, distance);
    merge_(own_, other_);
  }

  Builder& builder_;
  Value* scratch_;
  std::uint64_t bytes_;
  AllocaInst* own_;
  AllocaInst* other_;
  Team::Merge merge_;
};

}  // namespace

Team::Team(Module& module, const Machine& machine, std::uint64_t value_bytes)
    : has_warps_(machine.has(Feature::Warps)),
      scratch_(shared_memory(module, alignTo(value_bytes, shuffle_bytes) * machine.largest_team /
                                         (machine.has(Feature::Warps) ? warp_size : 1))) {}

void Team::barrier(Builder& builder) const {
  if (!has_warps_) return emit_block_barrier(builder);
  emit_if(
      builder, builder.CreateICmpUGT(size(builder), builder.getInt64(warp_size)), [&] { emit_block_barrier(builder); },
      [&] { builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {builder.getInt32(~0U)}); });
}

void Team::combine(Builder& builder, Value* value, std::uint64_t bytes, Align alignment, Merge merge) const {
  Exchange exchange(builder, scratch_, bytes, alignment, merge);
  builder.CreateMemCpy(exchange.own(), alignment, value, alignment, bytes);
  if (has_warps_) {
    exchange.by_shuffles();
  } else {
    exchange.by_shared_memory();
  }
  builder.CreateMemCpy(value, alignment, exchange.own(), alignment, bytes);
}

}  // namespace vcc::compiler::gpu
