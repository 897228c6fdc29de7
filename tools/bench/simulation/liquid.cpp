#include "liquid.hpp"

#include <random>

#include "vec3.hpp"

namespace simulation {
namespace {

constexpr int mean_occupancy = 18;

// The force between a closer pair would dwarf all the others, and hide errors in them.
constexpr float least_distance = 0.28f;

using CellLists = std::vector<std::vector<Vec3>>;

bool has_room(const CellLists& lists, int side, Vec3 point) {
  const auto first = [](float at) { return std::max(static_cast<int>(at - least_distance), 0); };
  const auto last = [&](float at) { return std::min(static_cast<int>(at + least_distance), side - 1); };
  for (int z = first(point.z); z <= last(point.z); ++z)
    for (int y = first(point.y); y <= last(point.y); ++y)
      for (int x = first(point.x); x <= last(point.x); ++x)
        for (const Vec3 other : lists[(z * side + y) * side + x])
          if (dot(point - other, point - other) < least_distance * least_distance) return false;
  return true;
}

CellLists scatter(const Sizes& sizes) {
  const int side = sizes.k;
  CellLists lists(sizes.j - 1);
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run must place the same particles
  // A float holds these fractions exactly, so none rounds up to the far wall.
  const auto coordinate = [&] { return static_cast<float>(random() % (side << 16)) * 0x1p-16f; };
  for (int placed = 0; placed < sizes.n;) {
    const Vec3 point{coordinate(), coordinate(), coordinate()};
    if (!has_room(lists, side, point)) continue;
    const int x = static_cast<int>(point.x), y = static_cast<int>(point.y), z = static_cast<int>(point.z);
    lists[(z * side + y) * side + x].push_back(point);
    ++placed;
  }
  return lists;
}

}  // namespace

Sizes liquid_sizes(int side) {
  const int cells = side * side * side;
  return {.n = mean_occupancy * cells, .j = cells + 1, .k = side};
}

Cells liquid_positions(const Sizes& sizes) {
  Cells cells;
  for (const std::vector<Vec3>& list : scatter(sizes))
    for (const Vec3 point : list) cells.insert(cells.end(), {point.x, point.y, point.z});
  return cells;
}

Cells liquid_starts(const Sizes& sizes) {
  Cells cells{0};
  for (const std::vector<Vec3>& list : scatter(sizes)) cells.push_back(cells.back() + static_cast<double>(list.size()));
  return cells;
}

}  // namespace simulation
