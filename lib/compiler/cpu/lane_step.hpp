// Some work for one vector of neighbouring indices, each with a cell of a buffer. It runs in lanes where the machine
// can, and otherwise index by index.
#pragma once

#include "compiler/ir/closure.hpp"
#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

class LaneStep {
 public:
  struct Shape {
    unsigned axis;
    unsigned lanes;
    llvm::Type* cell;
    llvm::Value* count;  // of the axis
  };

  // `write` is for one index, and runs for those past the count too, with `is_inside` false. So it needs no masked
  // store.
  using Writer =
      llvm::function_ref<void(const PerAxis<llvm::Value*>& indices, llvm::Value* cell, llvm::Value* is_inside)>;
  LaneStep(Builder& builder, const Shape& shape, const Planning& planning, Writer write);

  // `body` has the parameters of a region's, and runs only for the indices below the count.
  LaneStep(Builder& builder, const Shape& shape, const Planning& planning, const Closure& body);

  // `indices` are those of the first lane, which is below the count.
  void call(Builder& builder, const PerAxis<llvm::Value*>& indices, llvm::Value* cells) const;

  // For the vectors from `begin` to `end` along the axis, and their consecutive cells. Only the count cuts one short.
  void call_along(Builder& builder, PerAxis<llvm::Value*> indices, llvm::Value* begin, llvm::Value* end,
                  llvm::Value* cells) const;

 private:
  Closure in_lanes(Builder& builder, const Closure& scalar, bool is_masked, const Planning& planning) const;

  Shape shape_;
  Closure whole_;
  Closure edge_;
};

}  // namespace vcc::compiler
