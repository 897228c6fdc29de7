// For lanes along one axis: how many there are, and whether rows could run together as a tile, a stencil or a
// transpose.
#pragma once

#include "compiler/schedule/candidate.hpp"
#include "compiler/schedule/cost.hpp"
#include "compiler/widen/lane_body.hpp"

namespace vcc::compiler {

// In cells. A larger block of a transpose would be more code, and no faster.
inline constexpr unsigned transposed_side = 16;

struct LaneForm {
  LaneBody body;
  Form form = Form::Lanes;
  Estimate estimate = {};        // of its smallest step, which says what the body is like
  unsigned column_operands = 0;  // of a tile
  unsigned unrolled = 0;         // as in a schedule
  // Set if what is strided along the lanes is consecutive along this axis, as in a transpose.
  std::optional<unsigned> crossing_axis = {};
};

// How many indices along `axis` run without a break, if that is known.
std::optional<std::uint64_t> run_length(const Region& region, const StripMinedBody& body, unsigned axis);

// The first is Form::Lanes, and the others are those that may beat it. Throws Illegal if the body cannot run in lanes.
std::vector<LaneForm> lane_forms(const Region& region, const StripMinedBody& body, unsigned axis,
                                 const Planning& planning);

}  // namespace vcc::compiler
