// A change of layout, as a few strided copies.
#pragma once

#include <string_view>
#include <vector>

#include "layout/shape.hpp"

namespace vcc::layout {

struct Dimension {
  Index extent;
  Index from_stride;  // in cells
  Index to_stride;
};

// A nest of loops, in any order, and the offsets at which it starts.
struct Box {
  Index from = 0;
  Index to = 0;
  std::vector<Dimension> dimensions = {};

  Index cells() const;
};

Index count_cells(const std::vector<Box>& boxes);

// Writes each cell of `to` whose coordinates `from` holds, once. Axes go by name, and `to` has all of those of `from`.
// Throws vcc::Error if one of them has two sizes.
std::vector<Box> plan_copy(const Shape& from, const Shape& to);

// A digit with its numbers known.
struct Radix {
  Index step;
  Index count;
  Index stride;

  bool operator==(const Radix&) const = default;
};

// A regular shape, axis by axis.
struct Digits {
  struct Axis {
    std::string_view name;
    Index size;
    std::vector<Radix> radices;  // from the highest
  };

  explicit Digits(const Shape& shape);

  std::vector<Axis> axes;
  std::vector<Dimension> repeats;
};

// As above, for sizes that are known to agree.
std::vector<Box> plan_copy(const Digits& from, const Digits& to);

// With their targets on both sides.
std::vector<Box> at_targets(std::vector<Box> boxes);

// Each cell that is not padding, with the same offset on both sides.
std::vector<Box> held_cells(const Shape& shape);

// Orders the dimensions as the target does, outermost first, drops those of one cell, and joins those that are
// consecutive on both sides. There is always one left.
std::vector<Dimension> simplified(std::vector<Dimension> dimensions);

}  // namespace vcc::layout
