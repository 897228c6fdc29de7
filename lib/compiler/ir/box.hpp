// A box is a region's loop nest over a part of its indices, and the unit that a task runs:
//
//   define @box(i64 %begin0, %begin1, %begin2, i64 %end0, %end1, %end2, i64 %iterations, ptr %total, captures...)
//
// It is never empty. `iterations` counts those of the whole region, or is 0 if that is nested. In a reduction, *total
// is the identity before and the box's result after.
#pragma once

#include "compiler/ir/builder.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

struct Box {
  llvm::Function* function = nullptr;
  PerAxis<unsigned> split_order{0, 1, 2};  // the axes to cut it along, best first
};

struct BoxOperands {
  PerAxis<llvm::Value*> begin;
  PerAxis<llvm::Value*> end;
  llvm::Value* iterations;
  llvm::Value* total;
  llvm::SmallVector<llvm::Value*> captures;
};

// A box's function while it is being written, and its parameters.
struct BoxFrame : BoxOperands {
  BoxFrame(Builder& builder, const Region& region);

  llvm::Function* function;
};

void call_box(Builder& builder, const Box& box, const BoxOperands& operands);

// Folds *other into *partial.
void call_merge(Builder& builder, const Region& region, llvm::Value* partial, llvm::Value* other,
                llvm::ArrayRef<llvm::Value*> captures);

// Plain loops around `body`: the region's, or a copy of it. Its own regions must be lowered already.
// The innermost loop takes `unroll` iterations at a time: by one call of `jammed`, if jam_reductions gave that.
Box serial_box(const Region& region, llvm::Function& body, unsigned unroll = 1, llvm::Function* jammed = nullptr);

// Walks `inner` in blocks with these sides. An axis whose side is 0 is not cut. The region must be no reduction.
Box in_blocks(const Region& region, const Box& inner, const PerAxis<std::int64_t>& sides);

// Runs `narrow` in place of `usual` where there are fewer than `least` indices along `axis`.
Box unless_narrow(const Region& region, const Box& usual, unsigned axis, std::int64_t least, const Box& narrow);

// What a region's call has, inside the function that replaces it.
struct RegionOperands {
  PerAxis<llvm::Value*> counts;
  llvm::Value* total;
  llvm::SmallVector<llvm::Value*> captures;
  llvm::SmallVector<llvm::Value*> extras;
};

// Replaces the region's call with the code that `emit` writes, which runs only if the region has iterations.
void replace_region(const Region& region, llvm::ArrayRef<llvm::Value*> extras,
                    llvm::function_ref<void(Builder&, const RegionOperands&)> emit);

// Runs the whole region as one box, on the thread that reaches it.
void run_in_place(const Region& region, const Box& box);

// Makes plain loops of the regions in `function`, and says whether it had any. Their bodies are left as they were.
bool serialise_regions(llvm::Function& function);

}  // namespace vcc::compiler
