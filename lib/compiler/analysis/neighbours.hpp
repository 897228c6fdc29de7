// Finds the loads, and the stores, that lie a constant distance apart and could all be carried out at one place: the
// loads where the first of them is, and the stores where the last is. They are the fields of a record, or the channels
// of a pixel.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <vector>

namespace vcc::compiler {

struct Neighbour {
  llvm::Instruction* access;
  std::int64_t offset;  // in bytes

  std::int64_t end() const;
};

// In the order of their block. No two stores overlap.
using Neighbours = llvm::SmallVector<Neighbour, 4>;

// Each plain load and store for which `wanted` holds is in one of these, if only by itself.
std::vector<Neighbours> find_neighbours(llvm::Function& function, const llvm::LoopInfo& loops,
                                        llvm::function_ref<bool(const llvm::Instruction&)> wanted);

// How many of those sets the bodies of a kernel's regions have, counting only accesses that are not consecutive.
std::size_t count_neighbour_sets(llvm::Function& entry);

}  // namespace vcc::compiler
