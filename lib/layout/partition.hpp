// Which chip holds which part of a tensor, and copies between two such arrangements.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "layout/copy_plan.hpp"

namespace vcc::layout {

// On the host, a tensor's origin on an axis that is spread is a tag: it names an axis of the tensor's Partition.
constexpr bool is_tag(Index origin) { return origin < 0; }

struct Partition {
  struct Axis {
    std::string name;  // as it was allocated; a view may have renamed it
    Index size = 0;
    std::vector<Radix> radices;  // whose strides count chips
    bool is_in_part = false;     // otherwise only the Chip mapping has it
    Index step = 1;              // from one of a part's coordinates to the next, where that is constant
    Index share = 1;             // the coordinates of a full part

    Index origin(Index chip) const;
    bool is_spread_like(const Axis& other) const;
  };

  // Both throw vcc::Error if the mapping does not suit that many chips.
  static Partition of(const Shape& chip, const Shape& part, Index chips);
  static Partition even(const char* axis, const Shape& whole, Index chips);

  // Returns its tag. Throws vcc::Error if another axis is spread over the same chips.
  Index add(Axis axis);
  Index tag_of(std::string_view name) const;  // 0 if there is none
  const Axis& tagged(Index tag) const { return axes.at(static_cast<std::size_t>(-1 - tag)); }

  // The lowest chip that has the same part.
  Index holder(Index chip) const;
  bool has_copies() const;

  // Turns a view's sizes and tags into the sizes and origins of one chip's part. Throws vcc::Error if the form would
  // then count coordinates that the chip does not have.
  void localise(Index chip, const Form& form, Index* sizes, Index* origins) const;

  // The sizes that a full part is laid out with.
  std::vector<Index> part_sizes(const Form& form, const Index* sizes, const Index* origins) const;

  Index chips = 1;
  std::vector<Axis> axes = {};
};

// A view of all the chips.
struct SpreadShape {
  Shape shape;
  const Index* origins;
  const Partition& partition;
};

// By the holders of the source's part and of the target's. Offsets are within those parts.
using Pieces = std::map<std::pair<Index, Index>, std::vector<Box>>;

// As plan_copy.
Pieces plan_pieces(const SpreadShape& from, const SpreadShape& to);

// As held_cells.
Pieces held_pieces(const SpreadShape& tensor);

}  // namespace vcc::layout
