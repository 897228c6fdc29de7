// A sum in which each factor and each condition belongs to the rows or to the columns. That makes it a product of two
// matrices, whose *steps* are the terms in order, whatever its loops and addresses look like.
//
//   out(o, y, x) = sum over c, a, b of in(c, y + a, x + b) * w(o, c, a, b)    ->    rows: o;  columns: y, x
#pragma once

#include "compiler/analysis/sum.hpp"

namespace vcc::compiler {

struct ProductSide {
  unsigned axis = 0;              // neighbours along it share a vector
  std::optional<unsigned> outer;  // a further axis that the other side ignores
  Axes known;                     // those, and the batch
  bool is_padded = false;         // whether a condition makes some of its operands zero

  // The fewest bits that hold each of its operands, as a signed and as an unsigned integer.
  unsigned signed_bits = 0;
  unsigned unsigned_bits = 0;
};

class Product {
 public:
  // Throws Illegal if the region is no product. It does not change.
  Product(const Region& region, Optimizer& optimizer);

  // A term's factors or conditions for one side. The rows take the factors that suit both.
  Values factors_of(const SumPart& term, const ProductSide& side);
  Values conditions_of(const SumPart& term, const ProductSide& side);

  bool is_padded() const { return rows.is_padded || columns.is_padded; }

  Sum sum;
  ProductSide rows;
  ProductSide columns;
  std::optional<unsigned> batch;  // an axis that both sides depend on

  // A side has to make some loads whose conditions only the other side knows. These are the pointers that those start
  // from.
  llvm::SetVector<llvm::Value*> guessed_objects;

 private:
  bool belongs(const llvm::Value* value, const ProductSide& side) { return (sum.axes_of(value) & ~side.known).none(); }
  Axes axes_beside(unsigned axis);
  void assign_axes(const Region& region);
  void read_side(ProductSide& side);
};

}  // namespace vcc::compiler
