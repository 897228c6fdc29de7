// ../simulation_kernels.hpp as plain loops. `Loop::run(count, body)` runs the outermost one: in order for the serial
// peer, and on threads for OpenMP.
#pragma once

#include "../simulation/fft.hpp"
#include "../simulation/forces.hpp"
#include "../simulation/noise.hpp"
#include "../simulation/occlusion.hpp"
#include "../simulation/ray_tree.hpp"
#include "../simulation/volume.hpp"
#include "arrays.hpp"

namespace peer {

template <class Loop>
void ambient_occlusion(Sizes size, int samples, const float* spheres, float* image) {
  Loop::run(size.i, [=](int y) {
    for (int x = 0; x < size.j; ++x)
      image[y * size.j + x] =
          simulation::open_sky(Records<const float, 4>{spheres}, size.n, samples, {x, y, size.j, size.i});
  });
}

template <class Loop>
void volume(Sizes size, const float* density, float* image) {
  Loop::run(size.i, [=](int y) {
    for (int x = 0; x < size.j; ++x)
      image[y * size.j + x] = simulation::cloud_brightness(Cube{density, size.k}, size.k, {x, y, size.j, size.i});
  });
}

template <class Loop>
void ray_tree(Sizes size, const float* boxes, const int* nodes, const float* triangles, float* depth, int* seen) {
  Loop::run(size.i, [=](int y) {
    for (int x = 0; x < size.j; ++x) {
      const simulation::Hit hit =
          simulation::nearest_triangle(Records<const float, 3>{boxes, 2}, Records<const int, 3>{nodes},
                                       Records<const float, 3>{triangles, 3}, {x, y, size.j, size.i});
      depth[y * size.j + x] = hit.distance;
      seen[y * size.j + x] = hit.triangle;
    }
  });
}

template <class Loop>
void noise(Sizes size, int octaves, const int* permutation, float* image) {
  Loop::run(size.i, [=](int y) {
    for (int x = 0; x < size.j; ++x)
      image[y * size.j + x] = simulation::fractal_noise(Integers{permutation}, octaves, x, y);
  });
}

template <class Loop>
void forces(Sizes size, int side, const float* positions, const int* starts, float* totals) {
  Loop::run(size.j - 1, [=](int cell) {
    for (int particle = starts[cell]; particle < starts[cell + 1]; ++particle) {
      const simulation::Vec3 force =
          simulation::force_on(Records<const float, 3>{positions}, Integers{starts}, side, particle);
      for (int axis = 0; axis < 3; ++axis) totals[3 * particle + axis] = force[axis];
    }
  });
}

template <class Loop>
void fft(Sizes size, const float* signal, const float* twiddles, float* work, float* spectrum) {
  using In = Records<const float, 2>;
  using Out = Records<float, 2>;
  const int half = size.j / 2;
  Loop::run(size.i, [=](int row) {
    const auto run_pass = [&](In from, Out to, int span) {
      for (int index = 0; index < half; ++index)
        simulation::butterfly(from, In{twiddles}, to, {row, half, span}, index);
    };
    simulation::for_each_pass(size.j, In{signal, size.j}, Out{work, size.j}, Out{spectrum, size.j}, run_pass);
  });
}

}  // namespace peer
