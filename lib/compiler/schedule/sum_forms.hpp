// The two forms that take a region's sum apart, Form::Product and Form::Sweep: where they are legal, and their sizes.
#pragma once

#include "compiler/analysis/product.hpp"
#include "compiler/ir/lane_builtins.hpp"
#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

// How a product's steps share a lane. Where the machine lacks the signs at hand, the rows' bytes are read with the
// other sign, 128 off, and the sums are corrected for that.
struct DotProduct {
  DotKind kind;
  bool flips_rows = false;
};

// For 2 or 4 steps. Nothing if the operands are too wide, or the machine has no such instruction.
std::optional<DotProduct> dot_product(const Product& product, unsigned steps, const Machine& machine);

// A schedule of either form, for the launches that are too large for `usual`, if that would be faster.
std::optional<Schedule> plan_sum(const Region& region, const Schedule& usual, const Planning& planning);

// Throws Illegal. It does not look at the alternative.
void check_sum_schedule(const Region& region, const Schedule& schedule, const Planning& planning);

// What any machine needs of a product. Throws Illegal.
void check_product(const Region& region, const Product& product, const Planning& planning);

}  // namespace vcc::compiler
