// The functions that a CPU's schedule calls for. The emitter builds its loops around them, and legality is largely
// whether they can be made. Each of these throws Illegal if not.
#pragma once

#include "compiler/schedule/candidate.hpp"
#include "compiler/transform/private_tables.hpp"
#include "compiler/widen/lane_body.hpp"

namespace vcc::compiler {

// This one alone changes the region.
std::vector<PrivateTable> private_tables(const Region& region, const Schedule& schedule, Optimizer& optimizer);

// A copy of the body with its regions as plain loops, and its rounding settled. All lanes start from it.
llvm::Function& flat_body(const Region& region, const Planning& planning);

// The plain loops keep their strips.
StripMinedBody without_index_strips(const StripMinedBody& body);

StripMinedBody with_kept_loads(const StripMinedBody& body, unsigned axis, unsigned bytes, Optimizer& optimizer);

LaneBody lane_body(const Region& region, const Schedule& schedule, const Planning& planning);

// For `rows` iterations. It has one region inside.
llvm::Function& jammed_body(const Region& region, unsigned rows, Optimizer& optimizer);

}  // namespace vcc::compiler
