// What a product does for one tile, which is a group of rows by a *panel* of up to `interleave` groups of columns: it
// starts the sums, adds steps to them, and runs the rest of the body on them. Between those, they lie in a record in
// memory.
//
// Padding times an infinity is NaN, where the source has no term at all. So a tile with padding whose sums hold a NaN
// is computed again, by the body as it was written.
#pragma once

#include "compiler/cpu/product_operands.hpp"

namespace vcc::compiler {

class ProductTiles {
 public:
  struct Tile {
    PerAxis<llvm::Value*> indices;  // with the batch and the first row
    llvm::Value* first_group;       // of the columns
    llvm::Value* parts;
    llvm::Value* rows;  // packed
    llvm::Value* columns;
    llvm::Value* record;
  };

  ProductTiles(Builder& builder, const PackedSide::Source& source, const PackedSide& rows, const PackedSide& columns,
               const Planning& planning);

  std::uint64_t record_bytes() const;

  void start(const Tile& tile) const;
  void add(const Tile& tile, Span words) const;
  void finish(const Tile& tile) const;

 private:
  using Visitor = llvm::function_ref<void(const PerAxis<llvm::Value*>& indices, llvm::Value* sums)>;

  LaneStep::Shape shape(llvm::Type* cell) const;
  llvm::Value* sums_of(const Tile& tile) const;
  void for_each_vector(const Tile& tile, Visitor visit) const;
  llvm::Value* is_in_domain(const Tile& tile) const;
  llvm::Value* has_nan(const Tile& tile) const;

  Builder& builder_;
  const PackedSide::Source& source_;
  Sum& sum_;
  const PackedSide& rows_;
  const PackedSide& columns_;
  std::optional<LaneStep> start_;   // unless the sums start from 0
  std::optional<LaneStep> domain_;  // sets the cell of an index that has a sum
  LaneStep finish_;
  Closure original_;
};

}  // namespace vcc::compiler
