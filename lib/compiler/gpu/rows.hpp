// Spreads a row of iterations over neighbouring threads, so that their accesses coalesce. Where the body reads or
// writes consecutive cells and their addresses are aligned, a thread takes 16 bytes of them at a time:
//
//   c[k] = a[k] + b[k]    ->    x = a[k .. k + 3]; y = b[k .. k + 3]; z[0] = x[0] + y[0]; ...; c[k .. k + 3] = z
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/schedule/schedule.hpp"

namespace vcc::compiler::gpu {

// Writes i1 (i64 lane, i64 lanes, the body's parameters...), which takes a count in place of the index along the
// schedule's axis, and gives true if it stopped at a failure. Under `spread` there is a lane for each group of cells,
// and `lanes` is not used. `body` has no regions inside it, and does not change.
llvm::Function* walk_rows(llvm::Function& body, const Schedule& schedule);

}  // namespace vcc::compiler::gpu
