// Lanes that wander apart each need cells of their own, and so gathers. But neighbouring iterations often go the same
// way. These two let the lanes that agree on a *key* go ahead together, while the others wait for their turn. Every
// address that follows from the key is then a scalar.
//
// A walk with a stack takes turns in each trip. The deepest stack goes first, so the lanes meet again as in a packet
// walk.
//
//   while (n > 0) { node = stack[--n]; ... }    ->    while (n > 0) if (n == greatest(n) && stack[n - 1] ==
//   first(stack[n - 1])) { ... }
//
// A loop over ranges that are looked up, as in a cell list, runs once for each key.
//
//   for (j = start[c]; j < start[c + 1]; ++j) ...    ->    do { mine = c == first(c); if (mine) for (...) ... } while
//   (!mine)
#pragma once

#include "compiler/analysis/variance.hpp"
#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// False, with nothing changed, if it has no such loop.
bool converge_lanes(llvm::Function& prepared, const Grid& grid, Optimizer& optimizer);

// Whether each trip of this loop is one key's turn at the loop inside it.
bool takes_turns(const llvm::Loop& loop);

}  // namespace vcc::compiler
