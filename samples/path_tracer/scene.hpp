// Balls on a plain, and a tree of boxes around them.
#pragma once

#include <span>
#include <vector>

#include "materials.hpp"

struct Ball {
  Sphere sphere;
  Material material;
};

// The nodes lie in the order of a depth-first walk, so a walk needs no stack.
struct Node {
  Box box;
  int after;  // the first node that is not below this one
  int ball;   // or -1, unless it is a leaf
};

struct Scene {
  std::span<const Ball> balls;
  std::span<const Node> tree;
};

inline std::vector<Ball> scatter_balls() {
  std::vector<Ball> balls{{{{0, -300, 0}, 300}, Matte{{0.55F, 0.55F, 0.5F}}},
                          {{{0, 1, 0}, 1}, Glass{1.5F}},
                          {{{-2.4F, 1, -0.8F}, 1}, Matte{{0.7F, 0.2F, 0.1F}}},
                          {{{2.4F, 1, -0.8F}, 1}, Metal{{0.85F, 0.75F, 0.55F}, 0.02F}}};
  vcc::Random random{7};
  // A sunflower's spiral leaves room between them.
  for (int seed = 60; seed < 420; ++seed) {
    const float distance = 0.48F * std::sqrt(static_cast<float>(seed)), angle = 2.39996F * static_cast<float>(seed);
    const float radius = 0.14F + 0.12F * random.uniform();
    const Vec ground{distance * std::cos(angle), 300, distance * std::sin(angle)};
    const Vec colour{random.uniform(), random.uniform(), random.uniform()};
    const Material kinds[] = {Matte{colour * colour}, Matte{colour}, Metal{(colour + Vec{1, 1, 1}) * 0.5F, 0.2F},
                              Glass{1.5F}};
    balls.push_back({{balls[0].sphere.centre + unit(ground) * (300 + radius), radius}, kinds[random() % 4]});
  }
  return balls;
}

// Sorts the balls from `first` up to `end`, halving them across the longer side of the ground.
inline void grow_tree(std::vector<Node>& tree, std::vector<Ball>& balls, int first, int end) {
  Box box = balls[first].sphere.box();
  for (int i = first; i < end; ++i)
    box = {lower(box.low, balls[i].sphere.box().low), upper(box.high, balls[i].sphere.box().high)};
  const std::size_t own = tree.size();
  tree.push_back({box, 0, end - first == 1 ? first : -1});
  if (end - first > 1) {
    const auto axis = box.high.x - box.low.x > box.high.z - box.low.z ? &Vec::x : &Vec::z;
    // The ground comes first, and would swell every box above it.
    const int middle = first == 0 ? 1 : (first + end) / 2;
    if (first != 0)
      std::sort(balls.begin() + first, balls.begin() + end,
                [&](const Ball& a, const Ball& b) { return a.sphere.centre.*axis < b.sphere.centre.*axis; });
    grow_tree(tree, balls, first, middle);
    grow_tree(tree, balls, middle, end);
  }
  tree[own].after = static_cast<int>(tree.size());
}
