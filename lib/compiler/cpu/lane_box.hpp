// The loops around a body that runs in lanes: row by row, as widen/lane_body.hpp draws them.
#pragma once

#include "compiler/ir/box.hpp"
#include "compiler/schedule/schedule.hpp"
#include "compiler/widen/lane_body.hpp"
#include "compiler/widen/widen.hpp"

namespace vcc::compiler {

// For a tile, it takes one row at a time.
Box lane_box(const Region& region, const LaneBody& body, const Schedule& schedule);

WidenOptions widen_options(const Schedule& schedule, const edf::Machine& machine, Extra extra = Extra::None);

// The part of `span` that a `range` function covers, for the row that `arguments` name. It may be empty,
// and always lies within `span`.
Span narrow(Builder& builder, Span span, llvm::Function* range, llvm::ArrayRef<llvm::Value*> arguments);

// The end of the last whole step in the span.
llvm::Value* whole_steps_end(Builder& builder, Span span, unsigned step);

}  // namespace vcc::compiler
