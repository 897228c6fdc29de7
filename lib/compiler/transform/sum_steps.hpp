// Where the steps of a sum lie, for one launch.
#pragma once

#include "compiler/analysis/sum.hpp"

namespace vcc::compiler {

struct SumSteps {
  // Nothing is counted unless `has_iterations`.
  SumSteps(Builder& builder, const Region& region, Sum& sum, llvm::Value* has_iterations);

  // A count that reaches this is not exact.
  static constexpr std::uint64_t most = 1 << 24;

  llvm::Value* count;
  llvm::Value* is_dense;  // whether the ragged loops fill a good part of their positions
  llvm::DenseMap<const CountedLoop*, Span> positions;

  llvm::Value* count_steps(Builder& builder, llvm::ArrayRef<SumPart> parts) const;

 private:
  Span find_hull(Builder& builder, const Region& region, Sum& sum, const CountedLoop& loop,
                 llvm::Value* has_iterations);
};

}  // namespace vcc::compiler
