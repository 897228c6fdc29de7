// Pairs of kernels that do the same work. The first of each is the natural spelling, and the second is one that asks
// nothing of the compiler.
#pragma once

#include <vcc/vcc.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace pairs {

using vcc::Index, vcc::View, vcc::m, vcc::parallel_for;

inline constexpr vcc::Axis<"N"> N;
inline constexpr vcc::Axis<"Y"> Y;
inline constexpr vcc::Axis<"X"> X;
inline constexpr vcc::Axis<"Small"> Small;
inline constexpr vcc::Axis<"C", 3> C;
using Byte = std::uint8_t;

struct Vec3 {
  float x, y, z;
};
inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }

[[device]] inline void pull_structs(View<const float, m<C, N>> p, View<float, m<C, N>> out) {
  parallel_for(p.extent(N), [&](Index i) {
    const Vec3 here{p(0, i), p(1, i), p(2, i)};
    Vec3 f{};
    for (Index j = 0; j < p.extent(N); ++j) {
      const Vec3 d = Vec3{p(0, j), p(1, j), p(2, j)} - here;
      const float r2 = d.x * d.x + d.y * d.y + d.z * d.z;
      if (r2 > 0) f = f + d * (1 / (r2 * std::sqrt(r2)));
    }
    out(0, i) = f.x, out(1, i) = f.y, out(2, i) = f.z;
  });
}
[[device]] inline void pull_floats(View<const float, m<C, N>> p, View<float, m<C, N>> out) {
  parallel_for(p.extent(N), [&](Index i) {
    float fx = 0, fy = 0, fz = 0;
    for (Index j = 0; j < p.extent(N); ++j) {
      const float dx = p(0, j) - p(0, i), dy = p(1, j) - p(1, i), dz = p(2, j) - p(2, i),
                  r2 = dx * dx + dy * dy + dz * dz;
      if (r2 > 0) {
        const float s = 1 / (r2 * std::sqrt(r2));
        fx += dx * s, fy += dy * s, fz += dz * s;
      }
    }
    out(0, i) = fx, out(1, i) = fy, out(2, i) = fz;
  });
}

inline Byte smooth(Index y, Index height, auto at) {
  constexpr int taps[7] = {4, 24, 60, 80, 60, 24, 4};
  int sum = 128;
  for (int k = 0; k < 7; ++k) sum += taps[k] * at(std::clamp<Index>(y + k - 3, 0, height - 1));
  return static_cast<Byte>(sum >> 8);
}
[[device]] inline void blur_interleaved(View<const Byte, m<Y, X, C>> in, View<Byte, m<Y, X, C>> out) {
  parallel_for(in.extent(Y), in.extent(X), [&](Index y, Index x) {
    for (int c = 0; c < 3; ++c) out(y, x, c) = smooth(y, in.extent(Y), [&](Index row) { return in(row, x, c); });
  });
}
[[device]] inline void blur_flat(View<const Byte, m<Y, X>> in, View<Byte, m<Y, X>> out) {
  parallel_for(in.extent(Y), in.extent(X),
               [&](Index y, Index x) { out(y, x) = smooth(y, in.extent(Y), [&](Index row) { return in(row, x); }); });
}

[[device]] inline void lower_min(View<const float, m<N>> x, View<float, m<N>> y) {
  for (int round = 0; round < 500; ++round)
    parallel_for(x.extent(N), [&](Index i) { y(i) = std::min(y(i), x(i) + static_cast<float>(round)); });
}
[[device]] inline void lower_fmin(View<const float, m<N>> x, View<float, m<N>> y) {
  for (int round = 0; round < 500; ++round)
    parallel_for(x.extent(N), [&](Index i) { y(i) = std::fmin(y(i), x(i) + static_cast<float>(round)); });
}

[[device]] inline void powers_pow(View<const float, m<N>> x, View<float, m<N>> y) {
  parallel_for(x.extent(N), [&](Index i) {
    float sum = 0;
    for (int s = 0; s < 64; ++s) sum += std::pow(1 + x(i) / 16, static_cast<float>(2 * s - 63));
    y(i) = sum;
  });
}
[[device]] inline void powers_exp(View<const float, m<N>> x, View<float, m<N>> y) {
  parallel_for(x.extent(N), [&](Index i) {
    float sum = 0;
    for (int s = 0; s < 64; ++s) sum += std::exp(std::log(1 + x(i) / 16) * static_cast<float>(2 * s - 63));
    y(i) = sum;
  });
}

[[device]] inline void enlarge_halves(View<const float, m<Y, Small>> small, View<float, m<Y, X>> large) {
  parallel_for(large.extent(Y), large.extent(X),
               [&](Index y, Index x) { large(y, x) = small(y, x / 2) + small(y, (x + 1) / 2); });
}
// Twice the reads, all of them consecutive.
[[device]] inline void enlarge_nothing(View<const float, m<Y, Small>> wide, View<float, m<Y, X>> large) {
  parallel_for(large.extent(Y), large.extent(X), [&](Index y, Index x) { large(y, x) = wide(y, x) + wide(y, x + 1); });
}

}  // namespace pairs
