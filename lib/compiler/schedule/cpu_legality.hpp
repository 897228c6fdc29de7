// Which schedules a region may have on a CPU or an NPU. This says nothing of which are fast.
#pragma once

#include "compiler/schedule/candidate.hpp"
#include "compiler/widen/lane_body.hpp"

namespace vcc::compiler {

// For the partial results of a reduction's tasks, which lie on the launching thread's stack.
inline constexpr std::uint64_t most_partial_bytes = 64 << 10;

// The fewest lanes that the machine's code generator is trusted with, for this body.
unsigned least_lanes(const llvm::Function& body, const Machine& machine);

// How many copies of the body's local arrays fit on the stack.
unsigned most_copies(const LaneBody& body);

// What the machine's vectors cannot do at all under this schedule, or "".
std::string obstacle_of(const LaneBody& body, const Schedule& schedule, const Machine& machine);

// Throws Illegal. It may change the region.
void check_cpu_schedule(const Region& region, const Schedule& schedule, const Planning& planning);

}  // namespace vcc::compiler
