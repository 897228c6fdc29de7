// The normal form and the copies that follow it, against the cell-by-cell meaning of random mappings.
#include <rapidcheck.h>
#include <vcc/vcc.hpp>

#include <algorithm>
#include <cstring>
#include <map>
#include <random>
#include <set>

#include "harness/checks.hpp"
#include "harness/environment.hpp"
#include "layout/shape.hpp"

namespace vcc::detail {
namespace {

using Coordinates = std::vector<Index>;
constexpr std::array names{"A", "B", "C"};

struct Axes {
  std::array<Index, 3> sizes;
  std::array<bool, 3> fixed;
};

Index pick(Index least, Index most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

Axes random_axes(Index largest = 12) {
  Axes axes{};
  for (std::size_t i = 0; i < names.size(); ++i) {
    axes.sizes[i] = pick(0, 40) == 40 ? 0 : pick(0, 1) == 0 ? pick(1, largest) : 2 * pick(1, largest / 2);
    axes.fixed[i] = pick(0, 1) == 0;
  }
  return axes;
}

// A term as a tree, whose cuts are all valid at these sizes.
struct Tree {
  Op op;
  Index n;
  Index cells;
  std::vector<Tree> operands;
};

Tree pair(Op op, const Tree& left, const Tree& right) { return {op, 0, left.cells * right.cells, {left, right}}; }
Tree cut(Op op, const Tree& term, Index n) { return {op, n, op == Op::Divide ? term.cells / n : n, {term}}; }

Index divisor_of(Index cells) {
  std::vector<Index> all;
  for (Index n = 1; n <= (cells == 0 ? 3 : cells); ++n)
    if (cells % n == 0) all.push_back(n);
  return *rc::gen::elementOf(all);
}

// Starts from whole axes, and splits, joins, crops, pads and reorders them.
Tree random_tree(const Axes& axes, std::size_t rank) {
  std::vector<Tree> terms;
  terms.reserve(rank);
  for (std::size_t axis = 0; axis < rank; ++axis)
    terms.push_back({Op::Axis, static_cast<Index>(axis), axes.sizes[axis], {}});
  const auto take = [&] {
    const auto place = terms.begin() + pick(0, std::ssize(terms) - 1);
    Tree term = std::move(*place);
    terms.erase(place);
    return term;
  };
  for (Index edits = pick(0, 4); edits != 0; --edits) {
    const Tree term = take();
    const Index kind = pick(0, 9);
    if (kind < 4) {
      const Index n = divisor_of(term.cells);
      if (kind != 3 || pick(0, 1) == 0) terms.push_back(cut(Op::Divide, term, n));
      if (kind != 3 || terms.empty() || pick(0, 1) == 0) terms.push_back(cut(Op::Remainder, term, n));
    } else if (kind < 6) {
      terms.push_back(cut(Op::Pad, term, term.cells + pick(0, 5)));
    } else if (kind == 6) {
      terms.push_back(cut(Op::Resize, term, pick(0, term.cells)));
    } else if (kind == 7 || terms.empty()) {
      const Index copies = pick(1, 3);
      terms.insert(terms.end(), {term, {Op::Number, copies, copies, {}}});
    } else {
      terms.push_back(pair(Op::Group, term, take()));
    }
  }
  Tree whole = take();
  while (!terms.empty()) whole = pair(Op::Comma, whole, take());
  return whole;
}

struct Layout {
  Form form;
  Coordinates sizes;
  Coordinates strides;
  Index cells;

  Layout(const Tree& tree, const Axes& axes) : cells(tree.cells) {
    Formula formula;
    add(tree, axes, formula);
    form = normal_form(formula);
    RC_PRE(form.flaw == Flaw::None && layout::allows(form, sizes.data()) && cells < 1'000'000);
    RC_LOG() << layout::text_of(form) << " with " << rc::toString(axes.sizes) << ", fixed " << rc::toString(axes.fixed)
             << '\n';
    for (std::size_t digit = 0; digit < form.stride_count; ++digit) strides.push_back(shape().stride(digit));
  }

  void add(const Tree& tree, const Axes& axes, Formula& formula) {
    for (const Tree& operand : tree.operands) add(operand, axes, formula);
    if (tree.op != Op::Axis) return formula.add(tree.op, tree.n);
    const auto axis = static_cast<std::size_t>(tree.n);
    const std::size_t place = find_axis(formula, names[axis]);
    if (place == formula.rank) {
      formula.names[place] = names[axis];
      formula.fixed_sizes[formula.rank++] = axes.fixed[axis] ? axes.sizes[axis] : dynamic;
      sizes.push_back(axes.sizes[axis]);
    }
    formula.add(Op::Axis, static_cast<Index>(place));
  }

  layout::Shape shape() const { return {form, sizes.data(), nullptr}; }

  // By name, with -1 for an axis that it lacks.
  std::optional<Coordinates> meaning(Index cell) const {
    Coordinates own(form.rank), named(names.size(), -1);
    if (!form.locate(cell, sizes.data(), own.data())) return std::nullopt;
    for (std::size_t axis = 0; axis < form.rank; ++axis)
      named[static_cast<std::size_t>(form.names[axis][0] - 'A')] = own[axis];
    return named;
  }

  Window window(const Allocation& memory, Index cell_size) const {
    return {memory.buffer.get(), memory.address, &form, sizes.data(), strides.data(), cell_size};
  }
};

template <class Property>
void check(int cases, Property property) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  // RC_PARAMS="seed=N max_success=N" explores further.
  if (std::getenv("RC_PARAMS") == nullptr) {
    parameters.seed = 1;
    parameters.maxSuccess = cases / test::slowdown;
  }
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  CHECK_MESSAGE(result.template is<rc::detail::SuccessResult>(), report.str());
}

TEST_CASE("the normal form has each coordinate where the meaning has it, and counts them") {
  check(3000, [] {
    const Axes axes = random_axes();
    const Layout layout(random_tree(axes, static_cast<std::size_t>(pick(1, 3))), axes);
    const layout::Shape shape = layout.shape();
    RC_ASSERT(shape.cells() == layout.cells);
    std::vector<std::set<Index>> held(layout.form.rank);
    std::map<Coordinates, std::vector<Index>> places;
    for (Index cell = 0; cell < layout.cells; ++cell) {
      Coordinates coordinates(layout.form.rank);
      if (!layout.form.locate(cell, shape.sizes, coordinates.data())) continue;
      places[coordinates].push_back(cell);
      for (std::size_t axis = 0; axis < held.size(); ++axis) held[axis].insert(coordinates[axis]);
    }
    for (std::size_t axis = 0; axis < held.size() && !places.empty(); ++axis)
      RC_ASSERT(shape.extent(axis) == std::ssize(held[axis]));
    if (!layout.form.regular) return;
    RC_ASSERT(shape.span() <= layout.cells);
    for (const auto& [coordinates, cells] : places) {
      RC_ASSERT(cells.size() == 1U || layout.form.repeats());
      Coordinates indices;
      for (std::size_t axis = 0; axis < held.size(); ++axis)
        indices.push_back(std::distance(held[axis].begin(), held[axis].find(coordinates[axis])));
      RC_ASSERT(shape.indices_of(cells.front()).value_or(Coordinates{-1}) == indices);
    }
  });
}

TEST_CASE("fixed mappings are equivalent just when they agree in every cell, and others only when they do") {
  int equivalents = 0;
  check(20'000, [&] {
    const Axes axes = random_axes(pick(0, 1) == 0 ? 4 : 8);
    const auto rank = static_cast<std::size_t>(pick(1, 2));
    const Layout a(random_tree(axes, rank), axes), b(random_tree(axes, rank), axes);
    bool agree = a.cells == b.cells && a.form.rank == b.form.rank;
    for (std::size_t axis = 0; axis < a.form.rank; ++axis)
      agree &= find_axis(b.form, a.form.names[axis]) != b.form.rank;
    for (Index cell = 0; agree && cell < a.cells; ++cell) agree = a.meaning(cell) == b.meaning(cell);
    const bool said = are_equivalent(a.form, b.form);
    RC_ASSERT(said == agree || (agree && !(axes.fixed[0] && axes.fixed[rank - 1])));
    equivalents += said && layout::text_of(a.form) != layout::text_of(b.form) ? 1 : 0;
  });
  CHECK(equivalents > 200 / test::slowdown);
}

void check_copy(const Axes& axes, Context& ctx) {
  const Index rank = pick(1, 3);
  const Layout from(random_tree(axes, static_cast<std::size_t>(pick(0, 2) == 0 ? pick(1, rank) : rank)), axes);
  const Layout to(random_tree(axes, static_cast<std::size_t>(rank)), axes);
  for (std::size_t axis = 0; axis < from.form.rank; ++axis)
    RC_PRE(find_axis(to.form, from.form.names[axis]) != to.form.rank);
  const Index size = Index{1} << pick(0, 3);
  const bool has_holes = pick(0, 3) == 0;

  // What the source holds at some coordinates, or nothing.
  const auto value_at = [&](Coordinates coordinates) -> std::optional<std::uint64_t> {
    std::uint64_t hash = 1;
    for (std::size_t axis = 0; axis < names.size(); ++axis)
      if (find_axis(from.form, names[axis]) != from.form.rank)
        hash = (hash + static_cast<std::uint64_t>(coordinates[axis])) * 0x9e3779b97f4a7c15;
    return has_holes && hash >> 62 == 0 ? std::nullopt : std::optional(hash >> (64 - 8 * size));
  };
  const Allocation source = allocate(nullptr, from.cells, size);
  std::memset(source.address, 0xee, static_cast<std::size_t>(from.cells * size));
  if (!has_holes) mark_all_defined(source.buffer.get());
  std::set<Coordinates> held;
  for (Index cell = 0; cell < from.cells; ++cell) {
    const auto coordinates = from.meaning(cell);
    const auto value = coordinates ? value_at(*coordinates) : std::nullopt;
    if (!value) continue;
    held.insert(*coordinates);
    std::memcpy(static_cast<char*>(source.address) + cell * size, &*value, static_cast<std::size_t>(size));
    mark_defined(source.buffer.get(), cell);
  }

  // There and back, with the change of layout on either way, into a target that held other values.
  const Layout& middle = pick(0, 1) == 0 ? from : to;
  const Allocation device = allocate(Access::state(ctx), middle.cells, size),
                   target = allocate(nullptr, to.cells, size);
  mark_all_defined(target.buffer.get());
  copy_now({from.window(source, size), middle.window(device, size)});
  copy_now({middle.window(device, size), to.window(target, size)});

  std::vector<char> present(static_cast<std::size_t>(to.cells));
  const Allocation clean = clean_cells(to.window(target, size), present.data());
  for (Index cell = 0; cell < to.cells; ++cell) {
    auto coordinates = to.meaning(cell);
    for (std::size_t axis = 0; coordinates && axis < names.size(); ++axis)
      if (find_axis(from.form, names[axis]) == from.form.rank) (*coordinates)[axis] = -1;
    const bool has_value = coordinates && held.contains(*coordinates);
    std::uint64_t found = 0;
    std::memcpy(&found, static_cast<const char*>(clean.address) + cell * size, static_cast<std::size_t>(size));
    if (has_value != (present[static_cast<std::size_t>(cell)] != 0) ||
        found != (has_value ? *value_at(*coordinates) : 0))
      RC_FAIL("cell " + std::to_string(cell) + " is wrong");
  }
}

TEST_CASE("a copy gives each cell the source's value for its coordinates, or none") {
  for (const char* device : {"native", "remote"}) {
    Context ctx(device);
    check(2000, [&] { check_copy(random_axes(), ctx); });
  }
}

TEST_CASE("so does one that is large enough for tiles and threads") {
  Context ctx("native");
  check(25, [&] { check_copy({{pick(60, 300), 4 * pick(16, 64), pick(1, 4)}, {}}, ctx); });
}

}  // namespace
}  // namespace vcc::detail
