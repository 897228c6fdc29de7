// Where a ray goes from a surface, and what is left of its light.
#pragma once

#include <vcc/random.hpp>

#include <variant>

#include "geometry.hpp"

struct Bounce {
  Vec direction;
  Vec tint;
};

inline Vec any_direction(vcc::Random& random) {
  const float z = 2 * random.uniform() - 1, angle = 6.2831853F * random.uniform(), radius = std::sqrt(1 - z * z);
  return {radius * std::cos(angle), radius * std::sin(angle), z};
}

inline Vec reflected(Vec direction, Vec normal) { return direction - normal * (2 * dot(direction, normal)); }

struct Matte {
  Vec colour;

  Bounce bounce(Vec, Vec normal, vcc::Random& random) const {
    return {normal + any_direction(random) * 0.999F, colour};
  }
};

struct Metal {
  Vec colour;
  float roughness;

  Bounce bounce(Vec direction, Vec normal, vcc::Random& random) const {
    return {reflected(direction, normal) + any_direction(random) * roughness, colour};
  }
};

struct Glass {
  float index;

  // Snell's law, with Schlick's estimate of the share that is reflected.
  Bounce bounce(Vec direction, Vec normal, vcc::Random& random) const {
    const bool enters = dot(direction, normal) < 0;
    const Vec facing = enters ? normal : normal * -1;
    const float ratio = enters ? 1 / index : index, cosine = -dot(direction, facing);
    const float square = 1 - ratio * ratio * (1 - cosine * cosine);
    const float head_on = std::pow((1 - index) / (1 + index), 2.0F);
    const bool reflects = random.uniform() < head_on + (1 - head_on) * std::pow(1 - cosine, 5.0F) || square < 0;
    return {reflects ? reflected(direction, facing) : direction * ratio + facing * (ratio * cosine - std::sqrt(square)),
            {1, 1, 1}};
  }
};

using Material = std::variant<Matte, Metal, Glass>;
