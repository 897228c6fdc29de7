// The nearest triangle along a ray, found through a tree of bounding boxes.
#pragma once

#include "ray.hpp"

namespace simulation {

// A leaf holds `count` triangles from `first`. An inner node has a count of 0, and its children are the nodes `first`
// and `first + 1`, in that order along `axis`.
struct Node {
  int first, count, axis;
};

struct Triangle {
  Vec3 a, b, c;
};

struct Hit {
  float distance = far_away;
  int triangle = -1;
};

// Solves for the distance and two barycentric coordinates by Cramer's rule.
inline float distance_to(Triangle triangle, Ray ray) {
  const Vec3 ab = triangle.b - triangle.a, ac = triangle.c - triangle.a;
  const Vec3 normal = cross(ab, ac);
  const float facing = dot(normal, ray.direction);
  if (std::abs(facing) < 1e-12f) return far_away;
  const float inverse = 1 / facing;
  const Vec3 to_corner = triangle.a - ray.origin;
  const Vec3 swept = cross(to_corner, ray.direction);
  const float u = dot(swept, ac) * inverse, v = -dot(swept, ab) * inverse;
  if (u < 0 || v < 0 || u + v > 1) return far_away;
  const float distance = dot(normal, to_corner) * inverse;
  return distance > 0 ? distance : far_away;
}

template <class Boxes, class Nodes, class Triangles>
Hit nearest_triangle(const Boxes& boxes, const Nodes& nodes, const Triangles& triangles, Pixel pixel) {
  const Ray ray = primary_ray(pixel, 8);
  const Vec3 inverse = reciprocal(ray.direction);
  Hit hit;
  int stack[32];
  int pending = 0;
  stack[pending++] = 0;
  while (pending > 0) {
    const int index = stack[--pending];
    const Box box{load_vec3(boxes, index, 0), load_vec3(boxes, index, 1)};
    if (clip(box, ray.origin, inverse, hit.distance).empty()) continue;
    const Node node{nodes(index, 0), nodes(index, 1), nodes(index, 2)};
    if (node.count == 0) {
      // The near child goes on top, since a hit there may rule out the far one.
      const int near = ray.direction[node.axis] < 0 ? 1 : 0;
      stack[pending++] = node.first + 1 - near;
      stack[pending++] = node.first + near;
      continue;
    }
    for (int each = node.first; each < node.first + node.count; ++each) {
      const Triangle triangle{load_vec3(triangles, each, 0), load_vec3(triangles, each, 1),
                              load_vec3(triangles, each, 2)};
      const float distance = distance_to(triangle, ray);
      if (distance < hit.distance) hit = {distance, each};
    }
  }
  return hit;
}

}  // namespace simulation
