// On a GPU, each thread of a team runs a region's whole body on its own copy of the locals, and they part only in the
// regions inside it. This sorts the writes of such a body by who has to see them.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

class TeamSharing {
 public:
  // The regions inside `body` have none of their own.
  explicit TeamSharing(llvm::Function& body);

  bool is_possible = true;
  llvm::SmallSetVector<llvm::AllocaInst*, 4> locals;     // that a region writes, which the team has to share
  llvm::SmallVector<llvm::Instruction*> common_writes;   // of the body itself
  llvm::SmallPtrSet<llvm::Function*, 4> writing_bodies;  // of its regions
  std::uint64_t largest_value = 8;                       // that the team has to combine
  std::uint64_t shared_bytes = 0;                        // of `locals`
  std::uint64_t private_bytes = 0;                       // of the other locals

 private:
  void note(const llvm::Instruction& instruction);
  void examine_inner(const Region& region);
  void examine_outer(llvm::Instruction& instruction);

  bool passes_addresses_ = false;
};

// As it lies in shared memory, after another team's.
std::uint64_t padded_size(const llvm::AllocaInst& local);

}  // namespace vcc::compiler
