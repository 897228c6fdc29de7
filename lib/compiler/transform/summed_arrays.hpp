// Shares out a loop whose trips all add to one small array. Each *chunk* of trips adds to a copy of its own, and a
// second region adds the copies to the array.
//
//   for (i < n) for (j < m) y[j] += a[i][j]    ->    region(c) { for (i in chunk c) ... copy[c][j] += a[i][j] }
//                                                    region(j) { y[j] += the sum over c of copy[c][j] }
#pragma once

#include "compiler/analysis/dependence.hpp"
#include "compiler/ir/region.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler {

class Chunks {
 public:
  // Before the loop, in a kernel's entry function. The chunks follow from the sizes alone.
  Chunks(Builder& builder, llvm::ArrayRef<SummedArray> arrays, llvm::Value* trips, const ExactValues& values,
         TripEmitter trip, const edf::Signature& signature);

  // Whether the copies are small beside the loop's work. If not, it must run in order.
  llvm::Value* pay() const { return pay_; }

  // `region` is that loop.
  void share_out(const Region& region) const;

 private:
  struct Copy {
    const SummedArray* array;
    llvm::Value* first;  // in bytes from the array's base
    llvm::Value* bytes;
  };

  llvm::Function& write_chunk(const Region& region, llvm::ArrayRef<llvm::Value*> captures) const;
  void add_copies(Builder& builder, const Copy& copy, llvm::Value* scratch, llvm::Value* pitch) const;

  std::vector<Copy> copies_;
  llvm::Value* count_;
  llvm::Value* pay_;
};

}  // namespace vcc::compiler
