// Functions as programs have them, over structs and with OpenMP directives. The peers compile this same text, and vcc
// compiles it a second time with NO_DIRECTIVES.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>

#ifdef NO_DIRECTIVES
#define OMP(...)
#else
#define PRAGMA(text) _Pragma(#text)
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#endif

namespace functions {

struct Vec3 {
  float x, y, z;

  friend Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vec3 operator*(Vec3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
  friend float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
};

struct Particle {
  Vec3 position, velocity;
  float mass, age;
};

[[device]] inline void advance(std::span<Particle> particles, float step) {
  OMP(parallel for)
  for (std::size_t i = 0; i < particles.size(); ++i) {
    Particle& p = particles[i];
    const float drag = 0.1F * std::sqrt(dot(p.velocity, p.velocity)) / p.mass;
    p.velocity = p.velocity + (Vec3{0, -9.8F, 0} - p.velocity * drag) * step;
    p.position = p.position + p.velocity * step;
    if (p.position.y < 0) {
      p.position.y = -p.position.y;
      p.velocity.y *= -0.8F;
    }
    p.age += step;
  }
}

[[device]] inline void attract(std::span<const Particle> bodies, Vec3* pulls) {
  OMP(parallel for)
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    Vec3 pull{};
    for (const Particle& other : bodies) {
      const Vec3 apart = other.position - bodies[i].position;
      const float inverse = 1 / std::sqrt(dot(apart, apart) + 0.01F);
      pull = pull + apart * (other.mass * inverse * inverse * inverse);
    }
    pulls[i] = pull;
  }
}

[[device]] inline void nearest(std::span<const Vec3> points, const Vec3* centres, int* labels, int count) {
  OMP(parallel for)
  for (std::size_t i = 0; i < points.size(); ++i) {
    float least = 1e30F;
    int label = 0;
    for (int c = 0; c < count; ++c) {
      const Vec3 apart = points[i] - centres[c];
      if (dot(apart, apart) < least) least = dot(apart, apart), label = c;
    }
    labels[i] = label;
  }
}

struct Pixel {
  std::uint8_t red, green, blue, alpha;
};

inline std::uint8_t exposed(std::uint8_t level, float gain) {
  const float linear = std::pow(static_cast<float>(level) / 255, 2.2F) * gain;
  return static_cast<std::uint8_t>(255 * std::pow(linear / (1 + linear), 1 / 2.2F));
}

[[device]] inline void tone_map(std::span<const Pixel> in, Pixel* out, float gain) {
  OMP(parallel for)
  for (std::size_t i = 0; i < in.size(); ++i)
    out[i] = {exposed(in[i].red, gain), exposed(in[i].green, gain), exposed(in[i].blue, gain), in[i].alpha};
}

[[device]] inline void luminance_histogram(std::span<const Pixel> pixels, int* counts) {
  OMP(parallel for reduction(+ : counts[:256]))
  for (std::size_t i = 0; i < pixels.size(); ++i)
    ++counts[(77 * pixels[i].red + 150 * pixels[i].green + 29 * pixels[i].blue) >> 8];
}

[[device]] inline void sharpen(const Pixel* in, Pixel* out, int height, int width) {
  constexpr int weights[3][3] = {{-1, -2, -1}, {-2, 28, -2}, {-1, -2, -1}};
  OMP(parallel for)
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      int red = 0, green = 0, blue = 0;
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          const Pixel& p = in[std::clamp(y + dy, 0, height - 1) * width + std::clamp(x + dx, 0, width - 1)];
          const int weight = weights[dy + 1][dx + 1];
          red += weight * p.red, green += weight * p.green, blue += weight * p.blue;
        }
      }
      const auto level = [](int sum) { return static_cast<std::uint8_t>(std::clamp(sum / 16, 0, 255)); };
      out[y * width + x] = {level(red), level(green), level(blue), in[y * width + x].alpha};
    }
  }
}

struct Option {
  float spot, strike, years, volatility;
};

struct Prices {
  float call, put;
};

inline float normal_below(float x) { return 0.5F * std::erfc(-x * 0.70710678F); }

[[device]] inline void price(std::span<const Option> options, Prices* prices, float rate) {
  OMP(parallel for)
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Option& o = options[i];
    const float spread = o.volatility * std::sqrt(o.years);
    const float high = (std::log(o.spot / o.strike) + (rate + o.volatility * o.volatility / 2) * o.years) / spread;
    const float discounted = o.strike * std::exp(-rate * o.years);
    const float call = o.spot * normal_below(high) - discounted * normal_below(high - spread);
    prices[i] = {call, call - o.spot + discounted};
  }
}

using Complex = std::complex<float>;

[[device]] inline void filter(const Complex* signal, const Complex* taps, std::span<Complex> out, int length) {
  OMP(parallel for)
  for (std::size_t i = 0; i < out.size(); ++i) {
    Complex sum = 0;
    for (int k = 0; k < length; ++k) sum += signal[i + k] * taps[k];
    out[i] = sum;
  }
}

// For the cost of a launch.
[[device]] inline void negate(std::span<float> cells) {
  for (float& cell : cells) cell = -cell;
}

}  // namespace functions
