// Ambient occlusion among spheres on the plane y = 0.
#pragma once

#include <numbers>

#include "random.hpp"
#include "ray.hpp"

namespace simulation {

struct Sphere {
  Vec3 centre;
  float radius;
};

template <class Spheres>
Sphere load_sphere(const Spheres& spheres, int index) {
  return {load_vec3(spheres, index), spheres(index, 3)};
}

inline float distance_to(Sphere sphere, Ray ray) {
  const Vec3 to_centre = sphere.centre - ray.origin;
  const float along = dot(to_centre, ray.direction);
  const float discriminant = along * along - dot(to_centre, to_centre) + sphere.radius * sphere.radius;
  if (discriminant <= 0) return far_away;
  const float distance = along - std::sqrt(discriminant);
  return distance > 0 ? distance : far_away;
}

inline float distance_to_ground(Ray ray) {
  if (ray.direction.y > -1e-6f) return far_away;
  return std::min(-ray.origin.y / ray.direction.y, far_away);
}

struct Surface {
  float distance;
  Vec3 normal;
};

template <class Spheres>
Surface nearest_surface(const Spheres& spheres, int count, Ray ray) {
  Surface nearest{distance_to_ground(ray), {0, 1, 0}};
  for (int index = 0; index < count; ++index) {
    const Sphere sphere = load_sphere(spheres, index);
    const float distance = distance_to(sphere, ray);
    if (distance < nearest.distance) nearest = {distance, normalize(ray.at(distance) - sphere.centre)};
  }
  return nearest;
}

template <class Spheres>
bool is_blocked(const Spheres& spheres, int count, Ray ray) {
  if (distance_to_ground(ray) < far_away) return true;
  for (int index = 0; index < count; ++index)
    if (distance_to(load_sphere(spheres, index), ray) < far_away) return true;
  return false;
}

// The share of the sky that the pixel's surface sees, with directions weighted by their cosine to the normal.
template <class Spheres>
float open_sky(const Spheres& spheres, int count, int samples, Pixel pixel) {
  const Ray ray = primary_ray(pixel, 7);
  const auto [distance, normal] = nearest_surface(spheres, count, ray);
  if (distance >= far_away) return 1;

  const Vec3 origin = ray.at(distance) + normal * 1e-3f;
  const Vec3 tangent = normalize(cross(normal, std::abs(normal.x) < 0.5f ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
  const Vec3 bitangent = cross(normal, tangent);
  Random random(pixel.y * pixel.width + pixel.x);
  int open = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const float area = random.next();
    const float angle = 2 * std::numbers::pi_v<float> * random.next();
    const float radius = std::sqrt(area);
    const Vec3 direction =
        tangent * (radius * std::cos(angle)) + bitangent * (radius * std::sin(angle)) + normal * std::sqrt(1 - area);
    if (!is_blocked(spheres, count, {origin, direction})) ++open;
  }
  return static_cast<float>(open) / static_cast<float>(samples);
}

}  // namespace simulation
