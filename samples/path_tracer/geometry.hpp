// Vectors, rays, boxes and spheres.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

inline constexpr float far = std::numeric_limits<float>::infinity();

struct Vec {
  float x, y, z;

  friend Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vec operator*(Vec a, Vec b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend Vec operator*(Vec a, float s) { return {a.x * s, a.y * s, a.z * s}; }
};

inline float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec cross(Vec a, Vec b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline Vec unit(Vec a) { return a * (1 / std::sqrt(dot(a, a))); }
inline Vec lower(Vec a, Vec b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }
inline Vec upper(Vec a, Vec b) { return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)}; }

// Its direction has length 1.
struct Ray {
  Vec origin, direction;
};

struct Box {
  Vec low, high;

  // `slowness` is 1 over each part of the ray's direction.
  bool is_met(Vec origin, Vec slowness, float within) const {
    const Vec a = (low - origin) * slowness, b = (high - origin) * slowness;
    const Vec in = lower(a, b), out = upper(a, b);
    return std::max({in.x, in.y, in.z, 0.0F}) <= std::min({out.x, out.y, out.z, within});
  }
};

struct Sphere {
  Vec centre;
  float radius;

  Box box() const { return {centre - Vec{radius, radius, radius}, centre + Vec{radius, radius, radius}}; }

  // A ray that has just left the surface must not meet it there again.
  float distance(const Ray& ray) const {
    constexpr float least = 2e-3F;
    const Vec to_centre = centre - ray.origin;
    const float along = dot(to_centre, ray.direction);
    const Vec across = to_centre - ray.direction * along;
    const float square = radius * radius - dot(across, across);
    if (square < 0) return far;
    const float half = std::sqrt(square);
    return along - half > least ? along - half : along + half > least ? along + half : far;
  }
};
