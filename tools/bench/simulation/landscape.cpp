#include "landscape.hpp"

#include <numbers>
#include <span>

#include "ray_tree.hpp"

namespace simulation {
namespace {

constexpr int coarsest_triangle_count = 160;
constexpr int leaf_capacity = 4;

// Covers surface(u, v), for u and v from 0 to 1.
template <class Surface>
void tessellate(std::vector<Triangle>& triangles, int rows, int columns, Surface surface) {
  const auto point = [&](int row, int column) {
    return surface(static_cast<float>(row) / static_cast<float>(rows),
                   static_cast<float>(column) / static_cast<float>(columns));
  };
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      triangles.push_back({point(row, column), point(row + 1, column), point(row, column + 1)});
      triangles.push_back({point(row + 1, column + 1), point(row, column + 1), point(row + 1, column)});
    }
  }
}

std::vector<Triangle> make_triangles(int detail) {
  constexpr float pi = std::numbers::pi_v<float>;
  std::vector<Triangle> triangles;
  tessellate(triangles, 8 * detail, 8 * detail, [](float u, float v) {
    const float x = 16 * u - 6, z = 16 * v - 6;
    return Vec3{x, 0.5f * std::sin(0.9f * x) * std::cos(0.7f * z) + 0.1f * std::sin(3.1f * x + 4.3f * z), z};
  });
  for (int sphere = 0; sphere < 8; ++sphere) {
    const float turn = pi / 4 * static_cast<float>(sphere);
    const Vec3 centre{1 + 3 * std::cos(turn), 1 + 0.6f * static_cast<float>(sphere % 3), 1 + 3 * std::sin(turn)};
    tessellate(triangles, detail, 2 * detail, [&](float u, float v) {
      // The poles are left open, since triangles that met there would have no area.
      const float polar = mix(0.02f, pi - 0.02f, u), around = 2 * pi * v;
      const Vec3 outward{std::sin(polar) * std::cos(around), std::cos(polar), std::sin(polar) * std::sin(around)};
      return centre + outward * 0.8f;
    });
  }
  return triangles;
}

Box bounds_of(std::span<const Triangle> triangles) {
  Box box{triangles.front().a, triangles.front().a};
  for (const auto& [a, b, c] : triangles) box = {min(min(box.low, a), min(b, c)), max(max(box.high, a), max(b, c))};
  return box;
}

// Nodes are split at the median, so the number of triangles alone settles this.
int node_count(int triangles) {
  return triangles <= leaf_capacity ? 1 : 1 + node_count(triangles / 2) + node_count(triangles - triangles / 2);
}

struct Tree {
  std::vector<Triangle> triangles;
  std::vector<Node> nodes;
  std::vector<Box> boxes;
};

Tree make_tree(const Sizes& sizes) {
  const auto detail = static_cast<int>(std::lround(std::sqrt(sizes.n / double{coarsest_triangle_count})));
  Tree tree{make_triangles(detail), {{0, sizes.n, 0}}, {}};
  // Each node begins as a leaf, and is split when its turn comes.
  for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
    const Node leaf = tree.nodes[index];
    const std::span held = std::span(tree.triangles).subspan(leaf.first, leaf.count);
    const Box box = tree.boxes.emplace_back(bounds_of(held));
    if (leaf.count <= leaf_capacity) continue;
    const Vec3 extent = box.high - box.low;
    const int axis = std::ranges::max({0, 1, 2}, {}, [&](int each) { return extent[each]; });
    const int half = leaf.count / 2;
    std::ranges::nth_element(held, held.begin() + half, {},
                             [&](const Triangle& each) { return (each.a + each.b + each.c)[axis]; });
    tree.nodes[index] = {static_cast<int>(tree.nodes.size()), 0, axis};
    tree.nodes.push_back({leaf.first, half, 0});
    tree.nodes.push_back({leaf.first + half, leaf.count - half, 0});
  }
  return tree;
}

}  // namespace

Sizes landscape_sizes(int detail, int height, int width) {
  const int triangles = coarsest_triangle_count * detail * detail;
  return {.n = triangles, .i = height, .j = width, .k = node_count(triangles)};
}

Cells landscape_boxes(const Sizes& sizes) {
  Cells cells;
  for (const auto& [low, high] : make_tree(sizes).boxes)
    cells.insert(cells.end(), {low.x, low.y, low.z, high.x, high.y, high.z});
  return cells;
}

Cells landscape_nodes(const Sizes& sizes) {
  Cells cells;
  for (const Node& node : make_tree(sizes).nodes)
    for (const int field : {node.first, node.count, node.axis}) cells.push_back(field);
  return cells;
}

Cells landscape_triangles(const Sizes& sizes) {
  Cells cells;
  for (const auto& [a, b, c] : make_tree(sizes).triangles)
    cells.insert(cells.end(), {a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z});
  return cells;
}

}  // namespace simulation
