// Reads a body's integers as `slope * k + rest`, where k is the index along the row, and solves bounds on them for k.
//
// The rest is computed in a second function, in 128 bits, so it is exact. The body's own value equals the form modulo
// 2^n; so where the form is confined to the range of that value's type, the two are equal, whatever wrapped on the way.
#pragma once

#include <optional>

#include "compiler/ir/hoist.hpp"

namespace vcc::compiler {

struct LinearForm {
  std::int64_t slope;
  llvm::Value* low;  // bounds of the rest, which differ if it follows a loop inside the body
  llvm::Value* high;
  unsigned bits;  // enough to hold them
};

class IndexRange {
 public:
  // `builder` writes `range`, which has the body's parameters.
  IndexRange(Builder& builder, llvm::Function& body, llvm::Function& range, unsigned axis);

  std::optional<LinearForm> of(llvm::Value* value);
  void record(llvm::Value* value, const LinearForm& form) { forms_[value] = form; }

  // In 128 bits. `widen` gives null unless the value is the same along the whole row.
  llvm::Value* constant(std::int64_t value) const;
  llvm::Value* widen(llvm::Value* value, bool is_signed);

  // Narrows the range of k to where low <= form <= high, and the form fits `type` as a signed number.
  // A null bound leaves only the type's.
  void confine(const LinearForm& form, llvm::Type* type, llvm::Value* low, llvm::Value* high);

  llvm::Value* begin() const { return begin_; }
  llvm::Value* end() const { return end_; }

 private:
  struct Counter {
    llvm::Use* start;
    std::int64_t step;
    llvm::Value* last_trip;
  };

  void find_counters(llvm::Function& body);
  std::optional<LinearForm> derive(llvm::Value* value);
  std::optional<LinearForm> scaled(std::optional<LinearForm> form, std::int64_t factor);
  std::optional<LinearForm> sum(std::optional<LinearForm> left, std::optional<LinearForm> right);
  llvm::Value* divide_down(llvm::Value* amount, std::int64_t by);

  Builder& builder_;
  Hoister hoister_;
  llvm::DenseMap<llvm::Value*, std::optional<LinearForm>> forms_;
  llvm::DenseMap<llvm::Value*, Counter> counters_;
  llvm::Value* begin_;
  llvm::Value* end_;
};

}  // namespace vcc::compiler
