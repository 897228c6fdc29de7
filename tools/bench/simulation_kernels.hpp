// Whole programs from graphics and simulation, with small structs, helpers and early returns. The work for one pixel or
// particle is in simulation/, which the serial and OpenMP peers share.
#pragma once

#include <vcc/vcc.hpp>

#include "simulation/fft.hpp"
#include "simulation/forces.hpp"
#include "simulation/noise.hpp"
#include "simulation/occlusion.hpp"
#include "simulation/ray_tree.hpp"
#include "simulation/volume.hpp"

namespace simulation {

using vcc::m;
using vcc::View;

inline constexpr vcc::Axis<"N"> N;
inline constexpr vcc::Axis<"I"> I;
inline constexpr vcc::Axis<"J"> J;
inline constexpr vcc::Axis<"K"> K;
// The benchmark gives each of these three the size of K.
inline constexpr vcc::Axis<"X"> X;
inline constexpr vcc::Axis<"Y"> Y;
inline constexpr vcc::Axis<"Z"> Z;
inline constexpr vcc::Axis<"Xyz", 3> Xyz;
inline constexpr vcc::Axis<"XyzRadius", 4> XyzRadius;
inline constexpr vcc::Axis<"LowHigh", 2> LowHigh;
inline constexpr vcc::Axis<"NodeField", 3> NodeField;
inline constexpr vcc::Axis<"Vertex", 3> Vertex;
inline constexpr vcc::Axis<"Hash", 256> Hash;
inline constexpr vcc::Axis<"ReIm", 2> ReIm;

[[device]] inline void ambient_occlusion(int samples, View<const float, m<N, XyzRadius>> spheres,
                                         View<float, m<I, J>> image) {
  const int height = static_cast<int>(image.extent(I)), width = static_cast<int>(image.extent(J));
  const int count = static_cast<int>(spheres.extent(N));
  vcc::parallel_for(height, width,
                    [&](int y, int x) { image(y, x) = open_sky(spheres, count, samples, {x, y, width, height}); });
}

[[device]] inline void volume(View<const float, m<Z, Y, X>> density, View<float, m<I, J>> image) {
  const int height = static_cast<int>(image.extent(I)), width = static_cast<int>(image.extent(J));
  const int side = static_cast<int>(density.extent(X));
  vcc::parallel_for(height, width,
                    [&](int y, int x) { image(y, x) = cloud_brightness(density, side, {x, y, width, height}); });
}

[[device]] inline void ray_tree(View<const float, m<K, LowHigh, Xyz>> boxes, View<const int, m<K, NodeField>> nodes,
                                View<const float, m<N, Vertex, Xyz>> triangles, View<float, m<I, J>> depth,
                                View<int, m<I, J>> seen) {
  const int height = static_cast<int>(depth.extent(I)), width = static_cast<int>(depth.extent(J));
  vcc::parallel_for(height, width, [&](int y, int x) {
    const Hit hit = nearest_triangle(boxes, nodes, triangles, {x, y, width, height});
    depth(y, x) = hit.distance;
    seen(y, x) = hit.triangle;
  });
}

[[device]] inline void noise(int octaves, View<const int, m<Hash>> permutation, View<float, m<I, J>> image) {
  vcc::parallel_for(image.extent(I), image.extent(J),
                    [&](int y, int x) { image(y, x) = fractal_noise(permutation, octaves, x, y); });
}

[[device]] inline void forces(int side, View<const float, m<N, Xyz>> positions, View<const int, m<J>> starts,
                              View<float, m<N, Xyz>> totals) {
  vcc::parallel_for(positions.extent(N), [&](int particle) {
    const Vec3 force = force_on(positions, starts, side, particle);
    totals(particle, 0) = force.x;
    totals(particle, 1) = force.y;
    totals(particle, 2) = force.z;
  });
}

// Transforms each row. J is a power of two.
[[device]] inline void fft(View<const float, m<I, J, ReIm>> signal, View<const float, m<J, ReIm>> twiddles,
                           View<float, m<I, J, ReIm>> work, View<float, m<I, J, ReIm>> spectrum) {
  const int length = static_cast<int>(signal.extent(J)), half = length / 2;
  vcc::parallel_for(signal.extent(I), [&](int row) {
    for_each_pass(length, signal, work, spectrum, [&](auto from, auto to, int span) {
      vcc::parallel_for(half, [&](int index) { butterfly(from, twiddles, to, {row, half, span}, index); });
    });
  });
}

}  // namespace simulation
