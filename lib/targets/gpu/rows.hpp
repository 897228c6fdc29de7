// Spreads a row of iterations over neighbouring threads, so that their accesses coalesce. Where the body reads or
// writes consecutive cells and their addresses are aligned, a thread takes 16 bytes of them at a time:
//
//   c[k] = a[k] + b[k]    ->    x = a[k .. k + 3]; y = b[k .. k + 3]; z[0] = x[0] + y[0]; ...; c[k .. k + 3] = z
#pragma once

#include <llvm/IR/Function.h>

namespace vcc::targets::gpu {

struct RowWalker {
  // i1 (i64 lane, i64 lanes, the body's parameters...), with a count in place of the index along `axis`. It gives true
  // if it stopped at a failure.
  llvm::Function* function;
  unsigned axis;
  unsigned cells;  // that a thread takes at a time, at best
};

enum class Grouping {
  None,
  Vectors,
  // Or else a few cells of a column, as in a stencil or a transpose. Those share their index arithmetic and some loads.
  VectorsOrColumns
};

// `body` has no regions inside it, and does not change. With `is_spread`, there is a lane for each group of cells,
// and `lanes` is not used.
RowWalker walk_rows(llvm::Function& body, Grouping grouping, bool is_spread = false);

}  // namespace vcc::targets::gpu
