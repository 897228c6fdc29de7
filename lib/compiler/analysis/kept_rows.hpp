// Finds the rows that several regions inside a team walk in the same way. Each thread then meets its own cells again,
// and can keep them in registers.
//
//   top = max over j of x(i, j);  sum over j of y(i, j) = exp(x(i, j) - top);  y(i, j) /= sum    ->    x(i, _), y(i, _)
#pragma once

#include "compiler/analysis/streams.hpp"

namespace vcc::compiler {

struct KeptRow {
  struct Walk {
    std::size_t region;  // among those directly inside
    std::size_t stream;  // among that region's, along its last axis
  };

  llvm::SmallVector<Walk> walks;
  llvm::Type* type;
  unsigned numbers;  // in one group of cells
};

// `cells` says how many a thread takes at a time in each region, or 0 if it uses no vectors there. The body gains
// instructions that nothing uses.
std::vector<KeptRow> find_kept_rows(llvm::Function& body, llvm::ArrayRef<unsigned> cells);

}  // namespace vcc::compiler
