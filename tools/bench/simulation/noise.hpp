// Perlin's gradient noise, hashed through a permutation of 0 to 255.
#pragma once

#include "vec3.hpp"

namespace simulation {

// The offset's product with a gradient. Three bits of the hash give the signs, and two more may zero one component.
inline float slope(int hash, Vec3 offset) {
  const auto term = [&](int axis) {
    if (((hash >> 3) & 3) == axis) return 0.0f;
    return (hash & (1 << axis)) != 0 ? -offset[axis] : offset[axis];
  };
  return term(0) + term(1) + term(2);
}

// Its first and second derivatives are zero at 0 and 1, which hides the lattice.
inline float ease(float t) { return t * t * t * (10 + t * (6 * t - 15)); }

template <class Table>
float gradient_noise(const Table& permutation, Vec3 point) {
  const Vec3 base{std::floor(point.x), std::floor(point.y), std::floor(point.z)};
  const Vec3 offset = point - base;
  const int x = static_cast<int>(base.x), y = static_cast<int>(base.y), z = static_cast<int>(base.z);
  const auto shuffled = [&](int value) { return permutation(value & 255); };
  const auto corner = [&](int dx, int dy, int dz) {
    const int hash = shuffled(shuffled(shuffled(z + dz) + y + dy) + x + dx);
    return slope(hash, offset - Vec3{static_cast<float>(dx), static_cast<float>(dy), static_cast<float>(dz)});
  };
  const auto edge = [&](int dy, int dz) { return mix(corner(0, dy, dz), corner(1, dy, dz), ease(offset.x)); };
  const auto face = [&](int dz) { return mix(edge(0, dz), edge(1, dz), ease(offset.y)); };
  return mix(face(0), face(1), ease(offset.z));
}

// The picture is a slanted slice of space, so that all three coordinates change from pixel to pixel.
inline Vec3 slice_point(int x, int y) {
  constexpr Vec3 across{7 / 1024.0f, 2 / 1024.0f, 3 / 1024.0f}, down{-3 / 1024.0f, 6 / 1024.0f, 4 / 1024.0f};
  return across * static_cast<float>(x) + down * static_cast<float>(y);
}

template <class Table>
float fractal_noise(const Table& permutation, int octaves, int x, int y) {
  Vec3 point = slice_point(x, y);
  float sum = 0, amplitude = 1;
  for (int octave = 0; octave < octaves; ++octave) {
    sum += amplitude * gradient_noise(permutation, point);
    point = point * 2;
    amplitude *= 0.5f;
  }
  return sum;
}

}  // namespace simulation
