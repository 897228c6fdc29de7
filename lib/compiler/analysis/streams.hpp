// Finds the cells that a few neighbouring iterations can load as one vector before they run, or store as one after.
#pragma once

#include <vector>

#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

// The accesses to one address, which moves one cell from each iteration to the next.
struct Stream {
  llvm::Value* address;
  llvm::Type* type;
  llvm::SmallVector<llvm::Instruction*> accesses;

  bool loads() const { return any_of(accesses, llvm::IsaPred<llvm::LoadInst>); }
  bool stores() const { return any_of(accesses, llvm::IsaPred<llvm::StoreInst>); }
  std::int64_t size() const { return static_cast<std::int64_t>(access_size(*accesses.front())); }
};

// Whether a body has no loop, and cannot fail.
bool runs_straight_through(llvm::Function& body);

// Along `axis`, in a body that runs straight through.
std::vector<Stream> find_streams(llvm::Function& body, unsigned axis);

// Whether two of them can never be aligned to `cells` at once, as the neighbours in a stencil cannot.
bool are_staggered(llvm::ArrayRef<Stream> streams, unsigned cells);

}  // namespace vcc::compiler
