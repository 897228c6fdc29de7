// Register tiles: several rows run together, so that a vector which they all load serves each of them. The box walks
// down one panel of columns at a time, which keeps that panel's operands in the cache for all the rows.
#pragma once

#include "compiler/ir/box.hpp"
#include "compiler/schedule/schedule.hpp"
#include "compiler/widen/lane_body.hpp"

namespace vcc::compiler {

// `by_rows` takes what does not fill a tile.
Box tile_box(const Region& region, const LaneBody& body, const Schedule& schedule, const Box& by_rows);

}  // namespace vcc::compiler
