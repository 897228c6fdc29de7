// Spreads a row of iterations over neighbouring threads, so that their accesses coalesce. Where the body reads or
// writes consecutive cells and their addresses are aligned, a thread takes a *group* of them at a time, in vectors:
//
//   c[k] = a[k] + b[k]    ->    x = a[k .. k + 3]; y = b[k .. k + 3]; z[0] = x[0] + y[0]; ...; c[k .. k + 3] = z
#pragma once

#include "compiler/analysis/streams.hpp"
#include "compiler/schedule/schedule.hpp"

namespace vcc::compiler::gpu {

// Of a kept row, a thread holds its first so many groups.
inline constexpr unsigned kept_groups = 4;

// Writes i1 (i64 lane, i64 lanes, the body's parameters...), which takes a count in place of the index along the
// schedule's axis, and gives true if it stopped at a failure. Under `spread` there is a lane for each group of cells,
// and `lanes` is not used. `body` has no regions inside it, and does not change.
//
// For each of the `kept` streams it takes two more addresses: of the thread's groups, and of an i1 that says whether
// those hold the row.
llvm::Function* walk_rows(llvm::Function& body, const Schedule& schedule, llvm::ArrayRef<std::size_t> kept = {});

// The body, with one more parameter for each stream, which takes the place of its cell's address.
llvm::Function* with_cells_given(llvm::Function& body, llvm::ArrayRef<Stream> streams);

}  // namespace vcc::compiler::gpu
