// Writes a Form::Sweep, for the launches that it suits. The region stays, for the others. A sum down the columns of a
// matrix then reads that row by row, and may share its pass with the region before it.
//
//   in parallel, for each block of rows:   for a few rows at a time: the partner's rows;  partial[block][j] += their
//   terms in parallel, for each column j:        the rest of the body, on the sum over the blocks of partial[block][j]
#pragma once

#include "compiler/cpu/emission.hpp"

namespace vcc::compiler {

// `partner` is null unless the schedule fuses.
void emit_sweep(const Region& region, const Schedule& schedule, const CalledRegion* partner, const Emission& emission);

}  // namespace vcc::compiler
