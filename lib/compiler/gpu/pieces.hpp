// A few iterations with long regions inside would leave a GPU idle. Those regions are then cut into *pieces*, which
// become a further index. Each gets a top-level region of its own, which first repeats the body's way to it.
//
//   parallel i { s = sum j < n: f(i, j); y(i) = s }    ->    parallel p, i { part(i, p) = sum j in piece p: f(i, j) }
//                                                            parallel i { s = sum p: part(i, p); y(i) = s }
#pragma once

#include "compiler/schedule/gpu_candidates.hpp"

namespace vcc::compiler::gpu {

// Adds those regions before `region`, to run in its place where the sizes call for it. With `along_rows`, a piece is a
// run of consecutive indices, for a team. Otherwise the pieces take turns, and each is for a thread.
std::vector<ScheduledRegion> cut_into_pieces(const Region& region, bool along_rows, const Planning& planning);

}  // namespace vcc::compiler::gpu
