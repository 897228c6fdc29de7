// The total of a region that is made from a plain loop: one member for each of the loop's reductions.
//
// A ranked extreme has its companions after it, and then the index at which it was found. Each trip finds its own from
// the loop's starting value, and merges that, so the earliest of equal values wins whatever the order.
#pragma once

#include "compiler/analysis/carried.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

class Totals {
 public:
  Totals(llvm::ArrayRef<Reduction> reductions, const llvm::Loop& loop);

  using PhiValues = llvm::SmallVector<std::pair<llvm::PHINode*, llvm::Value*>>;

  // From a value of the loop's function to its copy in the body.
  using CopyOf = llvm::function_ref<llvm::Value*(llvm::Value*)>;

  RegionTraits traits() const;

  // In the body. The first gives what stands for each phi.
  PhiValues begin_trip(Builder& builder, llvm::Value* partial, CopyOf copy_of) const;
  void end_trip(Builder& builder, llvm::Value* partial, llvm::Value* index, CopyOf copy_of) const;

  // The captures include each reduction's starting value, unless that is a constant.
  llvm::Function* write_merge(llvm::ArrayRef<llvm::Value*> captures) const;

  // Before the region, which gets the total that this gives, and after it, for each phi's last value.
  llvm::Value* open(Builder& builder) const;
  PhiValues close(Builder& builder, llvm::Value* total) const;

 private:
  struct Group {
    const Reduction* reduction;
    llvm::SmallVector<llvm::PHINode*, 2> phis;
    unsigned first_member;
  };

  llvm::Value* start_of(const llvm::PHINode* phi) const { return phi->getIncomingValueForBlock(before_); }
  Values load(Builder& builder, llvm::Value* total, const Group& group) const;
  void store(Builder& builder, llvm::Value* total, const Group& group, const Values& values) const;
  static Values merged(Builder& builder, const Reduction& reduction, const Values& own, const Values& other,
                       llvm::Value* start);

  llvm::BasicBlock* before_;
  llvm::BasicBlock* latch_;
  std::vector<Group> groups_;
  llvm::StructType* type_;
};

}  // namespace vcc::compiler
