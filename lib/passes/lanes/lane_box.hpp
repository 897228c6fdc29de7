// The loops around a body that runs in lanes: row by row, through the zones that lane_body.hpp draws.
#pragma once

#include "passes/box.hpp"
#include "passes/lanes/lane_body.hpp"

namespace vcc::lanes {

struct RowStyle {
  unsigned parts = 1;
  unsigned rows = 1;        // of the interior that run together, along the body's row axis
  bool streams = false;     // a large output that is never read bypasses the cache
  bool prefetches = false;  // and inputs are asked for ahead
};

passes::Box lane_box(const passes::Region& region, const LaneBody& body, const RowStyle& style);

// The stores that would stream, in one of the prepared functions of `body`.
llvm::SmallVector<llvm::StoreInst*> streamable_stores(const LaneBody& body, llvm::Function& function);

// A part of a row: begin <= k < end.
struct Span {
  llvm::Value* begin;
  llvm::Value* end;
};

// The part of `span` that an interior's `range` function covers, for the row that `arguments` name. It may be empty,
// and always lies within `span`.
Span narrow(passes::Builder& builder, Span span, llvm::Function* range, llvm::ArrayRef<llvm::Value*> arguments);

// The end of the last whole step in the span.
llvm::Value* whole_steps_end(passes::Builder& builder, Span span, unsigned step);

// True for lanes below `count`.
llvm::Value* first_lanes(passes::Builder& builder, unsigned lanes, llvm::Value* count);

}  // namespace vcc::lanes
