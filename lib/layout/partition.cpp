#include "layout/partition.hpp"

#include <vcc/detail/equivalence.hpp>
#include <vcc/error.hpp>

#include <algorithm>
#include <span>

#include "support/text.hpp"

namespace vcc::layout {
namespace {

// A copy is planned as if the parts lay this many cells apart in one buffer.
constexpr Index chip_stride = Index{1} << 44;

Index divide_up(Index amount, Index by) { return (amount + by - 1) / by; }

Index digit_of(Index chip, const Radix& radix) { return chip / radix.stride % radix.count; }

Digits spread_digits(const SpreadShape& tensor) {
  const auto& [form, sizes, strides] = tensor.shape;
  if (!form.regular)
    throw Error(cat(text_of(form),
                    " cuts through the rows of a group, so it cannot be copied to or from a tensor that "
                    "is spread over chips; copy it to a plain mapping first"));
  const std::vector<Index> part = tensor.partition.part_sizes(form, sizes, tensor.origins);
  Digits digits(Shape{form, part.data(), strides});
  const auto add_chips = [](Digits::Axis& axis, const Partition::Axis& spread) {
    axis.size = spread.size;
    for (const auto& [step, count, stride] : spread.radices)
      axis.radices.push_back({step, count, stride * chip_stride});
    std::erase_if(axis.radices, [](const Radix& radix) { return radix.count == 1; });
    std::ranges::sort(axis.radices, std::greater{}, &Radix::step);
  };
  for (std::size_t axis = 0; axis < form.rank; ++axis) {
    if (!is_tag(tensor.origins[axis])) continue;
    const Partition::Axis& spread = tensor.partition.tagged(tensor.origins[axis]);
    if (form.holds_all(axis))
      for (Radix& radix : digits.axes[axis].radices) radix.step *= spread.step;
    add_chips(digits.axes[axis], spread);
  }
  for (const Partition::Axis& spread : tensor.partition.axes) {
    if (spread.is_in_part) continue;
    if (detail::find_axis(form, spread.name) != form.rank)
      throw Error(cat("this view has an axis ", spread.name, ", and so does its tensor's Chip mapping; rename it"));
    add_chips(digits.axes.emplace_back(Digits::Axis{spread.name, 0, {}}), spread);
  }
  return digits;
}

void check_axes(const Digits& from, const Digits& to) {
  for (const Digits::Axis& axis : from.axes) {
    const auto target = std::ranges::find(to.axes, axis.name, &Digits::Axis::name);
    if (target == to.axes.end())
      throw Error(cat("the source of a copy is spread over chips along axis ", axis.name, ", which its target lacks"));
    if (target->size != axis.size)
      throw Error(
          cat("axis ", axis.name, " is ", axis.size, " in the source of a copy, but ", target->size, " in its target"));
  }
}

// Unrolls the loops that go from chip to chip.
void add_pieces(Box box, Pieces& pieces) {
  const auto across = std::ranges::find_if(box.dimensions, [](const Dimension& dimension) {
    return std::max(dimension.from_stride, dimension.to_stride) >= chip_stride / 2;
  });
  if (across == box.dimensions.end()) {
    if (box.cells() == 0) return;
    pieces[{box.from / chip_stride, box.to / chip_stride}].push_back(
        {box.from % chip_stride, box.to % chip_stride, std::move(box.dimensions)});
    return;
  }
  const Dimension loop = *across;
  box.dimensions.erase(across);
  for (Index i = 0; i < loop.extent; ++i)
    add_pieces({box.from + i * loop.from_stride, box.to + i * loop.to_stride, box.dimensions}, pieces);
}

}  // namespace

Index Partition::Axis::origin(Index chip) const {
  Index sum = 0;
  for (const Radix& radix : radices) sum += digit_of(chip, radix) * radix.step;
  return sum;
}

bool Partition::Axis::is_spread_like(const Axis& other) const {
  return radices == other.radices && size == other.size && step == other.step && share == other.share;
}

Partition Partition::of(const Shape& chip, const Shape& part, Index chips) {
  const Form& form = chip.form;
  std::vector<std::string> sizes(form.rank);
  for (std::size_t axis = 0; axis < form.rank; ++axis) sizes[axis] = cat(form.names[axis], " = ", chip.sizes[axis]);
  const std::string mapping = cat("the Chip mapping ", text_of(form), sizes.empty() ? "" : " with ", join(sizes, ", "));
  if (chip.cells() != chips)
    throw Error(cat(mapping, " needs ", counted(static_cast<std::size_t>(chip.cells()), "chip"),
                    ", but the context has ", chips, "; vcc::even<Axis> suits any number"));

  Partition partition{chips};
  for (std::size_t axis = 0; axis < form.rank; ++axis) {
    Axis& spread = partition.axes.emplace_back(Axis{form.names[axis], chip.sizes[axis], {}});
    const std::size_t place = detail::find_axis(part.form, spread.name);
    spread.is_in_part = place != part.form.rank;
    if (!spread.is_in_part || part.form.digits_of(place) == 0) continue;
    spread.step = part.form.digits[part.form.first_digit(place + 1) - 1].step;
    spread.share = part.extent(place);
  }
  Index numbered = 1;
  for (std::size_t i = 0; i < form.digit_count; ++i) {
    const detail::Digit& digit = form.digits[i];
    const Index count = digit.count != dynamic ? digit.count : chip.sizes[digit.axis] / digit.step;
    numbered *= count;
    if (!digit.repeats()) partition.axes[digit.axis].radices.push_back({digit.step, count, chip.stride(i)});
  }
  const auto leaves_a_gap = [&](const Axis& axis) { return !axis.is_in_part && axis.origin(chips - 1) >= axis.size; };
  if (numbered != chips || std::ranges::any_of(partition.axes, leaves_a_gap))
    throw Error(cat(mapping, " has a chip that holds only padding"));
  return partition;
}

Partition Partition::even(const char* axis, const Shape& whole, Index chips) {
  const std::size_t place = detail::find_axis(whole.form, axis);
  const Index size = whole.sizes[place];
  const Index tile = whole.form.digits[whole.form.first_digit(place)].period;
  const Index run = divide_up(divide_up(std::max<Index>(size, 1), chips), tile) * tile;
  return {chips, {{axis, size, {{run, chips, 1}}, true, 1, std::min(run, size)}}};
}

Index Partition::add(Axis axis) {
  for (const Axis& other : axes)
    for (const Radix& old : other.radices)
      for (const Radix& added : axis.radices)
        if (old.stride % (added.stride * added.count) != 0 && added.stride % (old.stride * old.count) != 0)
          throw Error(cat("the axes ", other.name, " and ", axis.name,
                          " of the result are spread over the same chips, so no chip would hold some of its cells"));
  axes.push_back(std::move(axis));
  return -std::ssize(axes);
}

Index Partition::tag_of(std::string_view name) const {
  const auto found = std::ranges::find(axes, name, &Axis::name);
  return found == axes.end() ? 0 : -1 - (found - axes.begin());
}

Index Partition::holder(Index chip) const {
  Index lowest = 0;
  for (const Axis& axis : axes)
    for (const Radix& radix : axis.radices) lowest += digit_of(chip, radix) * radix.stride;
  return lowest;
}

bool Partition::has_copies() const { return holder(chips - 1) != chips - 1; }

void Partition::localise(Index chip, const Form& form, Index* sizes, Index* origins) const {
  for (std::size_t axis = 0; axis < form.rank; ++axis) {
    if (!is_tag(origins[axis])) continue;
    const Axis& spread = tagged(origins[axis]);
    origins[axis] = spread.origin(chip);
    const Index left = std::max<Index>(spread.size - origins[axis], 0);
    const bool is_renumbered = form.holds_all(axis);
    const Index held = is_renumbered ? std::min(divide_up(left, spread.step), spread.share) : form.extent(axis, left);
    if (is_renumbered && form.fixed_sizes[axis] == dynamic) sizes[axis] = held;
    if (const Index counted = Shape{form, sizes, nullptr}.extent(axis); counted != held)
      throw Error(cat("chip ", chip, " holds ", held, " of axis ", form.names[axis], ", where ", text_of(form), " has ",
                      counted, "; see the part through a view that has all of a run-time axis of that name"));
  }
}

std::vector<Index> Partition::part_sizes(const Form& form, const Index* sizes, const Index* origins) const {
  std::vector<Index> part(sizes, sizes + form.rank);
  for (std::size_t axis = 0; axis < form.rank; ++axis)
    if (is_tag(origins[axis]) && form.holds_all(axis)) part[axis] = tagged(origins[axis]).share;
  return part;
}

Pieces plan_pieces(const SpreadShape& from, const SpreadShape& to) {
  std::vector<Box> boxes;
  if (from.partition.axes.empty() && to.partition.axes.empty()) {
    boxes = plan_copy(from.shape, to.shape);
  } else {
    const Digits source = spread_digits(from), target = spread_digits(to);
    check_axes(source, target);
    if (std::ranges::count(target.axes, 0, &Digits::Axis::size) == 0) boxes = plan_copy(source, target);
  }
  Pieces pieces;
  for (Box& box : boxes) add_pieces(std::move(box), pieces);
  return pieces;
}

Pieces held_pieces(const SpreadShape& tensor) {
  Pieces pieces = plan_pieces(tensor, tensor);
  for (auto& piece : pieces) piece.second = at_targets(std::move(piece.second));
  return pieces;
}

}  // namespace vcc::layout
