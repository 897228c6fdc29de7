// Rays, the camera that casts them, and boxes.
#pragma once

#include "vec3.hpp"

namespace simulation {

// The distance to a thing that a ray misses. It is finite, since some builds assume that there are no infinities.
inline constexpr float far_away = 100;

struct Ray {
  Vec3 origin, direction;

  Vec3 at(float distance) const { return origin + direction * distance; }
};

struct Pixel {
  int x, y, width, height;
};

// The camera looks at the origin from `distance` away, and from a little above. The y axis points up.
inline Ray primary_ray(Pixel pixel, float distance) {
  constexpr Vec3 forward{0.576f, -0.28f, 0.768f}, right{0.8f, 0, -0.6f}, up{0.168f, 0.96f, 0.224f};
  const float scale = 0.4f / static_cast<float>(pixel.height);
  const float across = static_cast<float>(2 * pixel.x + 1 - pixel.width) * scale;
  const float above = static_cast<float>(pixel.height - 2 * pixel.y - 1) * scale;
  return {forward * -distance, normalize(forward + right * across + up * above)};
}

inline Vec3 reciprocal(Vec3 direction) {
  const auto invert = [](float value) { return std::abs(value) < 1e-12f ? 1e12f : 1 / value; };
  return {invert(direction.x), invert(direction.y), invert(direction.z)};
}

struct Box {
  Vec3 low, high;
};

struct Interval {
  float enter, leave;

  bool empty() const { return enter > leave; }
};

// The part of a ray that is inside a box and nearer than `limit`. `inverse` is the reciprocal of the ray's direction.
inline Interval clip(Box box, Vec3 origin, Vec3 inverse, float limit) {
  const Vec3 to_low = (box.low - origin) * inverse, to_high = (box.high - origin) * inverse;
  const Vec3 enter = min(to_low, to_high), leave = max(to_low, to_high);
  return {std::max({enter.x, enter.y, enter.z, 0.0f}), std::min({leave.x, leave.y, leave.z, limit})};
}

}  // namespace simulation
