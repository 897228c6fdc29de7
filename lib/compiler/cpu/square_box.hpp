// The loops around a body whose vectors each hold a rectangle of iterations, as widen/square.hpp makes it.
#pragma once

#include "compiler/ir/box.hpp"
#include "compiler/schedule/schedule.hpp"
#include "compiler/widen/lane_body.hpp"

namespace vcc::compiler {

Box square_box(const Region& region, const LaneBody& body, const Schedule& schedule);

}  // namespace vcc::compiler
