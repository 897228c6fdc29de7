// Packs the operands of a product. A *group* is the neighbouring rows of one tile, or the columns of one vector, and is
// packed as a cache line that says which of its words count, and then [word][lane]. A word holds one step, or those of
// a dot product.
//
// Where a term's condition fails, the operand is *padding*: 0, or for floats -0, which no other operand is.
#pragma once

#include "compiler/cpu/lane_box.hpp"
#include "compiler/cpu/lane_step.hpp"
#include "compiler/schedule/sum_forms.hpp"
#include "compiler/transform/replay.hpp"
#include "compiler/transform/sum_steps.hpp"

namespace vcc::compiler {

class PackedSide {
 public:
  struct Source {
    const Region& region;
    Product& product;
    const SumSteps& steps;
    const ObjectBounds& bounds;
    const Schedule& schedule;
    std::optional<DotProduct> dot;
  };

  PackedSide(Builder& builder, const Source& source, const ProductSide& side, const Planning& planning);

  // Sets this side's indices to those of the group's first lane.
  void locate(Builder& builder, llvm::Value* group, PerAxis<llvm::Value*>& indices) const;

  // `indices` has the batch.
  void pack(Builder& builder, llvm::Value* group, PerAxis<llvm::Value*> indices, llvm::Value* buffer) const;

  // The words of a packed group from the first to the last that is not all padding, and where its words begin.
  Span live_words(Builder& builder, llvm::Value* buffer) const;
  static llvm::Value* words_in(Builder& builder, llvm::Value* buffer);

  llvm::Value* at(Builder& builder, llvm::Value* buffer, llvm::Value* group) const {
    return builder.CreatePtrAdd(buffer, builder.CreateMul(group, group_bytes));
  }

  unsigned lanes;
  llvm::Value* words;
  llvm::Value* groups;
  llvm::Value* group_bytes;

 private:
  llvm::Value* skip_padding(Builder& builder, llvm::Value* cells, llvm::Value* from, llvm::Value* to, int step) const;

  const ProductSide& side_;
  llvm::Constant* padding_;  // a whole word of it, as an integer
  llvm::Value* groups_in_line_;
  Closure pack_;
};

}  // namespace vcc::compiler
