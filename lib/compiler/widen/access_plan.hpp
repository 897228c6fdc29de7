// The groups of all the scattered accesses in a function. The cost model and the widener read the same plan.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <deque>

#include "compiler/widen/access_methods.hpp"

namespace vcc::compiler {

class AccessPlan {
 public:
  // If `masked`, the function begins with only some of its lanes.
  AccessPlan(llvm::Function& prepared, const Variances& variances, unsigned lanes, const edf::Machine& machine,
             bool masked = false);

  // Null unless the access is scattered.
  const AccessGroup* group_of(const llvm::Value* access) const { return group_of_.lookup(access); }

  // A group may need no address for each lane, and may read what its address was made from instead.
  bool is_unused(const llvm::Instruction& instruction) const { return unused_.contains(&instruction); }
  bool is_read_directly(const llvm::Instruction& instruction) const { return read_directly_.contains(&instruction); }

 private:
  void note_reads(const AccessGroup& group, const Variances& variances);
  void find_unused(llvm::Function& prepared);

  std::deque<AccessGroup> groups_;
  llvm::DenseMap<const llvm::Value*, AccessGroup*> group_of_;
  llvm::DenseSet<const llvm::Value*> unused_;
  llvm::DenseSet<const llvm::Value*> read_directly_;
};

}  // namespace vcc::compiler
