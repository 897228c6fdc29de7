// Completes a form in lanes to a schedule: how many vectors and rows a step has, and how it treats memory.
#pragma once

#include "compiler/schedule/lane_form.hpp"

namespace vcc::compiler {

// The side of the blocks in which a loop is walked whose reads and writes run along different axes.
inline constexpr unsigned crossing_block = 64;

// A loop that `streams` goes once through all its data: it is neither nested nor walked in blocks. The body gains what
// the schedule calls for.
Schedule size_lanes(const Region& region, LaneForm& lanes, bool streams, const Planning& planning);

}  // namespace vcc::compiler
