// Sorts the uses of the values that may be late (late_values.hpp), and finds which sources can be.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler::gpu {

enum class LateUse {
  Computes,  // plain arithmetic, whose result is late too
  Joins,     // a phi, which is a source of its own
  Captures,
  Returns,
  Stores,  // to a tensor
  Requires,
  Assumes,
  Waits,  // the host needs it, but perhaps seldom, so it waits there
  Steers
};

// An integer, a float or a double that fits in a cell.
bool fits_cell(const llvm::Type* type);

// Where an address lies in the entry's arguments or results, if it is a constant place there.
std::optional<std::uint64_t> offset_in(const llvm::Argument& row, const llvm::Value* address);

// The call of vcc_fail that is all that the block does, or null.
llvm::CallInst* only_failure_of(llvm::BasicBlock& block);

// The capture that the driver reads to size a region's teams, if there is one.
std::optional<unsigned> team_sizing_capture(const Region& region);

class LateUses {
 public:
  // The entry's loops must be in loop-simplify form.
  explicit LateUses(llvm::Function& entry) : entry_(entry), analyses_(entry) {}

  LateUse kind_of(const llvm::Use& use) const;

  bool is_in_host_loop(const llvm::Instruction& instruction) const { return host_loop_of(instruction) != nullptr; }

  // The source and all that follows from it, unless one of those steers.
  std::optional<llvm::SetVector<llvm::Instruction*>> follow(llvm::Instruction& source) const;

  // For a use that waits: the instruction before which it does.
  llvm::Instruction& place_to_wait(const llvm::Use& use) const;

 private:
  // The outermost around the instruction that launches nothing.
  const llvm::Loop* host_loop_of(const llvm::Instruction& instruction) const;
  LateUse kind_of_store(llvm::StoreInst& store) const;

  llvm::Function& entry_;
  Analyses analyses_;
};

}  // namespace vcc::compiler::gpu
