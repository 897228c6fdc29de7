// Light scattered once by a cloud. The density grid has `side` samples along each edge of the box from -1 to 1.
#pragma once

#include "ray.hpp"

namespace simulation {

inline constexpr Box cloud_bounds{{-1, -1, -1}, {1, 1, 1}};

template <class Grid>
float density_at(const Grid& grid, int side, Vec3 point) {
  const Vec3 place = (point - cloud_bounds.low) * (0.5f * static_cast<float>(side - 1));
  const auto cell_of = [&](float coordinate) { return std::clamp(static_cast<int>(coordinate), 0, side - 2); };
  const int x = cell_of(place.x), y = cell_of(place.y), z = cell_of(place.z);
  const Vec3 share = place - Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  const auto along_x = [&](int plane, int row) { return mix(grid(plane, row, x), grid(plane, row, x + 1), share.x); };
  return mix(mix(along_x(z, y), along_x(z, y + 1), share.y), mix(along_x(z + 1, y), along_x(z + 1, y + 1), share.y),
             share.z);
}

// How many whole steps fit in an interval.
inline int steps_in(Interval interval, float step) {
  return static_cast<int>((interval.leave - interval.enter) / step);
}

// The share of the sun's light that reaches a point. Shadows are soft, so long steps will do.
template <class Grid>
float sunlight_at(const Grid& grid, int side, Vec3 point) {
  constexpr float step = 0.125f;
  const Ray ray{point, {-0.48f, 0.8f, 0.36f}};
  const int steps = steps_in(clip(cloud_bounds, ray.origin, reciprocal(ray.direction), far_away), step);
  float depth = 0;
  for (int index = 0; index < steps; ++index)
    depth += density_at(grid, side, ray.at((static_cast<float>(index) + 0.5f) * step));
  return std::exp(-depth * step);
}

template <class Grid>
float cloud_brightness(const Grid& grid, int side, Pixel pixel) {
  constexpr float step = 0.02f, thin = 0.01f, opaque = 0.02f, ambient = 0.1f;
  const Ray ray = primary_ray(pixel, 3.2f);
  const Interval inside = clip(cloud_bounds, ray.origin, reciprocal(ray.direction), far_away);
  if (inside.empty()) return 0;

  const int steps = steps_in(inside, step);
  float brightness = 0, transmittance = 1;
  for (int index = 0; index < steps; ++index) {
    const Vec3 point = ray.at(inside.enter + (static_cast<float>(index) + 0.5f) * step);
    const float density = density_at(grid, side, point);
    if (density < thin) continue;
    const float passed = std::exp(-density * step);
    brightness += transmittance * (1 - passed) * (ambient + sunlight_at(grid, side, point));
    transmittance *= passed;
    if (transmittance < opaque) break;
  }
  return brightness;
}

}  // namespace simulation
