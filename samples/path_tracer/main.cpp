// A path tracer. Usage: path_tracer [SAMPLES]
#include <vcc/vcc.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "scene.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

using vcc::Index, vcc::View, vcc::m;

inline constexpr vcc::Axis<"Y"> Y;
inline constexpr vcc::Axis<"X"> X;
using Image = m<Y, X>;

struct Hit {
  float distance = far;
  int ball = -1;
};

Hit first_hit(const Scene& scene, const Ray& ray) {
  const Vec slowness{1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
  Hit hit;
  for (int at = 0; at < std::ssize(scene.tree);) {
    const Node& node = scene.tree[at];
    const bool is_met = node.box.is_met(ray.origin, slowness, hit.distance);
    if (is_met && node.ball >= 0)
      if (const float distance = scene.balls[node.ball].sphere.distance(ray); distance < hit.distance)
        hit = {distance, node.ball};
    at = is_met ? at + 1 : node.after;
  }
  return hit;
}

Vec sky(Vec direction) {
  const float height = std::max(direction.y, 0.0F);
  const float sun = dot(direction, unit({-1, 1.1F, 0.7F})) > 0.95F ? 9 : 0;
  return Vec{0.75F, 0.8F, 0.85F} * (1 - height) + Vec{0.15F, 0.3F, 0.7F} * height + Vec{1, 0.85F, 0.6F} * sun;
}

Vec light_along(const Scene& scene, Ray ray, vcc::Random& random) {
  Vec tint{1, 1, 1};
  for (int bounces = 0; bounces < 10; ++bounces) {
    const Hit hit = first_hit(scene, ray);
    if (hit.ball < 0) return tint * sky(ray.direction);
    const Ball& ball = scene.balls[hit.ball];
    const Vec place = ray.origin + ray.direction * hit.distance, normal = unit(place - ball.sphere.centre);
    const Bounce bounce =
        std::visit([&](const auto& material) { return material.bounce(ray.direction, normal, random); }, ball.material);
    ray = {place, unit(bounce.direction)};
    tint = tint * bounce.tint;
  }
  return {};
}

// Adds one sample to each pixel.
[[device]] void trace(Scene scene, View<Vec, Image> light, int sample) {
  const Vec eye{0, 2.4F, 11.5F}, ahead = unit(Vec{0, 0.6F, 0} - eye), right = unit(cross(ahead, {0, 1, 0})),
                                 down = cross(ahead, right);
  const Index height = light.extent(Y), width = light.extent(X);
  vcc::parallel_for(height, width, [&](Index y, Index x) {
    vcc::Random random{sample, y * width + x};
    const auto offset = [&](Index pixel, Index size) {
      return (static_cast<float>(2 * pixel - size) / 2 + random.uniform()) * 0.8F / static_cast<float>(width);
    };
    const Vec across = right * offset(x, width);
    light(y, x) = light(y, x) + light_along(scene, {eye, unit(ahead + across + down * offset(y, height))}, random);
  });
}

struct Pixel {
  std::uint8_t red, green, blue;
};

[[device]] void develop(View<const Vec, Image> light, std::span<Pixel> pixels, int samples) {
  const auto level = [&](float sum) {
    return static_cast<std::uint8_t>(255 * std::sqrt(std::min(sum / static_cast<float>(samples), 1.0F)));
  };
  vcc::parallel_for(light.extent(Y), light.extent(X), [&](Index y, Index x) {
    pixels[y * light.extent(X) + x] = {level(light(y, x).x), level(light(y, x).y), level(light(y, x).z)};
  });
}

int main(int count, char** words) {
  constexpr int width = 640, height = 280;
  char* end = nullptr;
  const long samples = count > 1 ? std::strtol(words[1], &end, 10) : 64;
  if (count > 2 || (end != nullptr && *end != '\0') || samples < 1 || samples > 1'000'000) {
    std::fputs("usage: path_tracer [SAMPLES], with from 1 to 1000000 samples for each pixel\n", stderr);
    return 2;
  }
  std::vector<Ball> balls = scatter_balls();
  std::vector<Node> tree;
  grow_tree(tree, balls, 0, static_cast<int>(balls.size()));

  vcc::Context ctx;
  auto light = ctx.alloc<Vec, Image>(Y(height), X(width));
  ctx.fill(light, {});
  for (long sample = 0; sample < samples; ++sample) {
    vcc::launch<trace>(Scene{balls, tree}, light, sample);
    std::fprintf(stderr, "\rsample %ld of %ld", sample + 1, samples);
  }
  std::fputs("\n", stderr);

  std::vector<Pixel> pixels(std::size_t{width} * height);
  vcc::launch<develop>(light, pixels, samples);
  if (stbi_write_png("path_tracer.png", width, height, 3, pixels.data(), 3 * width) == 0) {
    std::perror("path_tracer.png");
    return 1;
  }
  std::puts("wrote path_tracer.png");
}
