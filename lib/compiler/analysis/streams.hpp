// Finds the cells that a few neighbouring iterations can load as one vector before they run, or store as one after.
#pragma once

#include <vector>

#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

// In bytes: what one load or store of a GPU's thread can move.
inline constexpr unsigned gpu_vector_bytes = 16;

// The accesses to one cell, which moves on by its own size from each iteration to the next. A cell is one number, or
// several of one size, as a struct or a pixel is. Each of them is touched.
struct Stream {
  struct Field {
    llvm::Value* address;
    llvm::Type* type;
    llvm::SmallVector<llvm::Instruction*> accesses;
  };

  llvm::SmallVector<Field, 1> fields;  // in the order of their addresses

  llvm::Value* address() const { return fields.front().address; }
  llvm::Type* type() const { return fields.front().type; }
  unsigned field_size() const { return type()->getScalarSizeInBits() / 8; }
  unsigned size() const { return field_size() * static_cast<unsigned>(fields.size()); }

  llvm::SmallVector<llvm::Instruction*> accesses() const;
  bool loads() const { return any_of(accesses(), llvm::IsaPred<llvm::LoadInst>); }
  bool stores() const { return any_of(accesses(), llvm::IsaPred<llvm::StoreInst>); }

  // The size of the vectors that make up so many cells.
  unsigned vector_bytes(unsigned cells) const;
};

// Whether a body has no loop, and cannot fail.
bool runs_straight_through(llvm::Function& body);

// Along `axis`, in a body that runs straight through.
std::vector<Stream> find_streams(llvm::Function& body, unsigned axis);

// Those along axis 1 that neighbours along axis 2 would find far apart.
std::vector<Stream> find_transposed_streams(llvm::Function& body);

// Whether two of them can never be aligned for `cells` at once, as the neighbours in a stencil cannot.
bool are_staggered(llvm::ArrayRef<Stream> streams, unsigned cells);

}  // namespace vcc::compiler
