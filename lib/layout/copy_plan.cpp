#include "layout/copy_plan.hpp"

#include <vcc/detail/equivalence.hpp>
#include <vcc/error.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "support/text.hpp"

namespace vcc::layout {
namespace {

// Those of one axis, from the highest.
using Radices = std::span<const Radix>;

std::vector<Radix> radices_of(const Shape& shape, std::size_t axis) {
  std::vector<Radix> radices;
  for (std::size_t i = 0; i < shape.form.stride_count; ++i) {
    const detail::Digit& digit = shape.form.digits[i];
    // A view's size may exceed what its mapping pads to.
    if (digit.axis == axis)
      radices.push_back(
          {digit.step, digit.reaches_end ? (shape.sizes[axis] - 1) / digit.step + 1 : digit.count, shape.stride(i)});
  }
  return radices;
}

std::optional<Index> offset_of(Radices radices, Index coordinate) {
  Index offset = 0;
  for (const auto& [step, count, stride] : radices) {
    if (coordinate / step >= count) return std::nullopt;
    offset += coordinate / step * stride;
    coordinate %= step;
  }
  return coordinate == 0 ? std::optional(offset) : std::nullopt;
}

// Finds the coordinates of one axis that both sides hold.
class AxisPlanner {
 public:
  std::vector<Box> boxes;

  // Those below `limit`, within the loops of `outer`.
  void cover(Radices from, Radices to, Index limit, Box outer) {
    if (limit <= 0) return;
    while (narrow(from, limit) || narrow(to, limit)) {
    }
    if (from.empty() || to.empty()) return boxes.push_back(std::move(outer));

    // Both sides repeat themselves with this period.
    const Index period = std::lcm(from[0].step, to[0].step);
    const Dimension blocks{limit / period, period / from[0].step * from[0].stride, period / to[0].step * to[0].stride};
    Box rest = outer;
    rest.from += blocks.extent * blocks.from_stride;
    rest.to += blocks.extent * blocks.to_stride;
    outer.dimensions.push_back(blocks);
    if (period == std::max(from[0].step, to[0].step)) {
      cover(from, to, period, std::move(outer));
      cover(from, to, limit % period, std::move(rest));
    } else {
      if (blocks.extent != 0) cover_by_runs(from, to, period, outer);
      cover_by_runs(from, to, limit % period, rest);
    }
  }

 private:
  // Lowers the limit to what the highest digit reaches, and drops that digit if it is then always zero.
  static bool narrow(Radices& radices, Index& limit) {
    if (radices.empty()) return false;
    const Radix highest = radices[0];
    if (highest.step >= limit) {
      radices = radices.subspan(1);
    } else if (highest.count <= (limit - 1) / highest.step) {
      limit = highest.count * highest.step;
    } else {
      return false;
    }
    return true;
  }

  // For tiles of which neither divides the other.
  void cover_by_runs(Radices from, Radices to, Index limit, const Box& outer) {
    bool is_open = false;
    for (Index coordinate = 0; coordinate < limit; ++coordinate) {
      const auto source = offset_of(from, coordinate);
      const auto target = offset_of(to, coordinate);
      if (!source || !target) continue;
      if (is_open) {
        Box& box = boxes.back();
        Dimension& run = box.dimensions.back();
        const Index from_gap = outer.from + *source - box.from;
        const Index to_gap = outer.to + *target - box.to;
        if (run.extent == 1 && from_gap >= 0 && to_gap > 0) run = {1, from_gap, to_gap};
        if (from_gap == run.extent * run.from_stride && to_gap == run.extent * run.to_stride) {
          ++run.extent;
          continue;
        }
      }
      boxes.emplace_back(Box{outer.from + *source, outer.to + *target, outer.dimensions})
          .dimensions.push_back({1, 0, 0});
      is_open = true;
    }
  }
};

// Where a tensor has given coordinates. Only a tensor that is not a view can be irregular.
class Finder {
 public:
  explicit Finder(const Shape& shape) : regular_(shape.form.regular) {
    for (std::size_t axis = 0; regular_ && axis < shape.form.rank; ++axis) radices_.push_back(radices_of(shape, axis));
    std::vector<Index> coordinates(shape.form.rank);
    for (Index cell = 0; !regular_ && cell < shape.cells(); ++cell)
      if (shape.form.locate(cell, shape.sizes, coordinates.data())) cells_.emplace(coordinates, cell);
  }

  std::optional<Index> find(const std::vector<Index>& coordinates) const {
    if (!regular_) return cells_.contains(coordinates) ? std::optional(cells_.at(coordinates)) : std::nullopt;
    Index offset = 0;
    for (std::size_t axis = 0; axis < radices_.size(); ++axis) {
      const auto part = offset_of(radices_[axis], coordinates[axis]);
      if (!part) return std::nullopt;
      offset += *part;
    }
    return offset;
  }

 private:
  bool regular_;
  std::vector<std::vector<Radix>> radices_;
  std::map<std::vector<Index>, Index> cells_;
};

// Calls visit(offset, coordinates) for each cell that is not padding.
template <class Visit>
void for_each_cell(const Shape& shape, Visit visit) {
  const Form& form = shape.form;
  std::vector<Index> coordinates(form.rank);
  const auto walk = [&](const auto& self, std::size_t position, Index offset) -> void {
    if (position == form.digit_count) return visit(offset, coordinates);
    const detail::Digit& digit = form.digits[position];
    Index unused = 0;
    Index& coordinate = digit.repeats() ? unused : coordinates[digit.axis];
    const Index start = coordinate;
    for (Index value = 0; (digit.reaches_end || value < digit.count) &&
                          (digit.repeats() || start + value * digit.step < shape.sizes[digit.axis]);
         ++value) {
      coordinate = start + value * digit.step;
      self(self, position + 1, offset + value * shape.stride(position));
    }
    coordinate = start;
  };
  if (form.regular) return walk(walk, 0, 0);
  for (Index cell = 0; cell < shape.cells(); ++cell)
    if (form.locate(cell, shape.sizes, coordinates.data())) visit(cell, coordinates);
}

std::vector<Box> plan_cell_by_cell(const Shape& from, const Shape& to) {
  const Finder finder(from);
  std::vector<std::size_t> places(from.form.rank);
  for (std::size_t axis = 0; axis < places.size(); ++axis)
    places[axis] = detail::find_axis(to.form, from.form.names[axis]);
  std::vector<Box> boxes;
  std::vector<Index> wanted(places.size());
  for_each_cell(to, [&](Index target, const std::vector<Index>& coordinates) {
    std::ranges::transform(places, wanted.begin(), [&](std::size_t place) { return coordinates[place]; });
    const auto source = finder.find(wanted);
    if (!source) return;
    const Index length = boxes.empty() ? 0 : boxes.back().dimensions[0].extent;
    if (length != 0 && boxes.back().from + length == *source && boxes.back().to + length == target) {
      ++boxes.back().dimensions[0].extent;
    } else {
      boxes.push_back({*source, target, {{1, 1, 1}}});
    }
  });
  return boxes;
}

}  // namespace

Index Box::cells() const {
  Index count = 1;
  for (const Dimension& dimension : dimensions) count *= dimension.extent;
  return count;
}

Index count_cells(const std::vector<Box>& boxes) {
  Index count = 0;
  for (const Box& box : boxes) count += box.cells();
  return count;
}

Digits::Digits(const Shape& shape) {
  const Form& form = shape.form;
  axes.reserve(form.rank);
  for (std::size_t axis = 0; axis < form.rank; ++axis)
    axes.push_back({form.names[axis], shape.sizes[axis], radices_of(shape, axis)});
  for (std::size_t digit = form.stride_count; digit < form.digit_count; ++digit)
    repeats.push_back({form.digits[digit].count, 0, shape.stride(digit)});
}

std::vector<Box> plan_copy(const Digits& from, const Digits& to) {
  std::vector<Box> boxes{{0, 0, to.repeats}};
  for (const auto& [name, size, radices] : to.axes) {
    const auto source = std::ranges::find(from.axes, name, &Digits::Axis::name);
    const Radix repeated{1, size, 0};
    AxisPlanner planner;
    planner.cover(source != from.axes.end() ? Radices(source->radices) : Radices(&repeated, 1), radices, size, {});
    for (const Box& outer : std::exchange(boxes, {})) {
      for (const Box& inner : planner.boxes) {
        Box& box = boxes.emplace_back(Box{outer.from + inner.from, outer.to + inner.to, outer.dimensions});
        box.dimensions.insert(box.dimensions.end(), inner.dimensions.begin(), inner.dimensions.end());
      }
    }
  }
  return boxes;
}

std::vector<Box> plan_copy(const Shape& from, const Shape& to) {
  for (std::size_t axis = 0; axis < from.form.rank; ++axis) {
    const Index size = to.sizes[detail::find_axis(to.form, from.form.names[axis])];
    if (from.sizes[axis] != size)
      throw Error(cat("axis ", from.form.names[axis], " is ", from.sizes[axis], " in the source of a copy, ",
                      text_of(from.form), ", but ", size, " in its target, ", text_of(to.form)));
  }
  if (std::any_of(to.sizes, to.sizes + to.form.rank, [](Index size) { return size == 0; })) return {};
  return from.form.regular && to.form.regular ? plan_copy(Digits(from), Digits(to)) : plan_cell_by_cell(from, to);
}

std::vector<Box> held_cells(const Shape& shape) { return at_targets(plan_copy(shape, shape)); }

std::vector<Box> at_targets(std::vector<Box> boxes) {
  for (Box& box : boxes) {
    box.from = box.to;
    for (Dimension& dimension : box.dimensions) dimension.from_stride = dimension.to_stride;
  }
  return boxes;
}

std::vector<Dimension> simplified(std::vector<Dimension> dimensions) {
  std::erase_if(dimensions, [](const Dimension& dimension) { return dimension.extent == 1; });
  if (dimensions.empty()) return {{1, 1, 1}};
  std::ranges::sort(dimensions, std::greater{}, &Dimension::to_stride);
  std::size_t last = 0;
  for (const Dimension& inner : std::span(dimensions).subspan(1)) {
    Dimension& outer = dimensions[last];
    if (outer.from_stride == inner.extent * inner.from_stride && outer.to_stride == inner.extent * inner.to_stride) {
      outer = {outer.extent * inner.extent, inner.from_stride, inner.to_stride};
    } else {
      dimensions[++last] = inner;
    }
  }
  dimensions.resize(last + 1);
  return dimensions;
}

}  // namespace vcc::layout
