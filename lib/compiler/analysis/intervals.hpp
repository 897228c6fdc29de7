// Writes code that bounds a body's integers and addresses over a box of its indices, by interval arithmetic.
//
//   in(clamp(y - 1, 0, h - 1), x)  for 8 <= y < 16    ->    from &in(7, 0) to &in(14, w - 1)
#pragma once

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

// Both ends are in it, as signed 64-bit numbers. A true i1 is -1.
struct Interval {
  llvm::Value* low;
  llvm::Value* high;
};

class Intervals {
 public:
  // The body gains instructions that nothing uses.
  Intervals(Builder& builder, llvm::Function& body, const PerAxis<Interval>& indices,
            llvm::ArrayRef<llvm::Value*> captures);

  // The bytes that these loads or stores may touch, each moved back by `offset`. There is at least one.
  Interval bytes_of(llvm::ArrayRef<llvm::Instruction*> accesses, const Polynomial& offset = Polynomial(0));

  // Of a value of so many bits that equals `sum`.
  Interval of(const Polynomial& sum, unsigned bits = 64);

  Addresses& addresses() { return addresses_; }

 private:
  Interval of(const llvm::Value* value);
  Interval derive(const llvm::Instruction& instruction);
  std::optional<Interval> derive_from_operands(const llvm::Instruction& instruction);
  Interval trips_of(const llvm::Loop& loop);
  Interval comparison(const llvm::ICmpInst& compare);
  Interval remainder(const Interval& dividend, const Interval& divisor, bool is_signed, const Interval& otherwise);
  Interval product(const Interval& left, const Interval& right);

  Interval whole(unsigned bits) const;
  Interval choose(llvm::Value* condition, const Interval& then, const Interval& otherwise);
  Interval hull(const Interval& first, const Interval& second);
  Interval fitted(llvm::Value* wide_low, llvm::Value* wide_high, unsigned bits);
  llvm::Value* wide(llvm::Value* value) { return builder_.CreateSExt(value, builder_.getInt128Ty()); }
  llvm::Value* is_natural(const Interval& interval) { return builder_.CreateIsNotNeg(interval.low); }

  Builder& builder_;
  Analyses analyses_;
  Addresses addresses_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> last_trips_;  // by the loops' headers
  llvm::DenseMap<const llvm::Value*, unsigned> order_;
  llvm::DenseMap<const llvm::Value*, Interval> known_;
};

}  // namespace vcc::compiler
