// The threads for simulation_loops.hpp, and other forms of those of its loops that `omp simd` can widen.
#pragma once

#include "simulation_loops.hpp"

namespace peer {

struct OnThreads {
  template <class Body>
  static void run(int count, Body body) {
#pragma omp parallel for schedule(dynamic, 4) firstprivate(body)
    for (int index = 0; index < count; ++index) body(index);
  }
};

// The loop over octaves is outside, so that the loop over pixels is innermost.
[[gnu::flatten]] inline void noise_row(int width, int octaves, Integers permutation, int y, float* row) {
  std::fill_n(row, width, 0.0f);
  for (int octave = 0; octave < octaves; ++octave) {
    const auto frequency = static_cast<float>(1 << octave);
#pragma omp simd
    for (int x = 0; x < width; ++x)
      row[x] += simulation::gradient_noise(permutation, simulation::slice_point(x, y) * frequency) / frequency;
  }
}

inline void noise_by_octaves(Sizes size, int octaves, const int* permutation, float* image) {
  OnThreads::run(size.i, [=](int y) { noise_row(size.j, octaves, {permutation}, y, image + y * size.j); });
}

// Three cells along x hold one run of particles, which is long enough to fill vectors.
inline void forces_by_runs(Sizes size, int side, const float* positions, const int* starts, float* totals) {
  OnThreads::run(size.j - 1, [=](int cell) {
    const int home_x = cell % side, home_y = cell / side % side, home_z = cell / side / side;
    for (Index particle = starts[cell]; particle < starts[cell + 1]; ++particle) {
      const float* here = positions + 3 * particle;
      float sum_x = 0, sum_y = 0, sum_z = 0;
      for (int z = std::max(home_z - 1, 0); z < std::min(home_z + 2, side); ++z) {
        for (int y = std::max(home_y - 1, 0); y < std::min(home_y + 2, side); ++y) {
          const int* row = starts + (z * side + y) * side;
          const Index begin = row[std::max(home_x - 1, 0)], end = row[std::min(home_x + 2, side)];
#pragma omp simd reduction(+ : sum_x, sum_y, sum_z)
          for (Index other = begin; other < end; ++other) {
            const float* there = positions + 3 * other;
            const float dx = here[0] - there[0], dy = here[1] - there[1], dz = here[2] - there[2];
            const float squared = dx * dx + dy * dy + dz * dz;
            // A particle is no distance from itself, so any finite push adds nothing.
            const float push = simulation::repulsion(std::max(squared, 1e-3f)) * static_cast<float>(squared < 1);
            sum_x += dx * push;
            sum_y += dy * push;
            sum_z += dz * push;
          }
        }
      }
      totals[3 * particle] = sum_x;
      totals[3 * particle + 1] = sum_y;
      totals[3 * particle + 2] = sum_z;
    }
  });
}

// Within a block of `span` butterflies, every access is consecutive. Lengths count floats.
[[gnu::always_inline]] inline void fft_pass(const float* __restrict from, const float* __restrict twiddles,
                                            float* __restrict to, Index half, Index span) {
  for (Index block = 0; block < half; block += span) {
    for (Index k = 0; k < span; k += 2) {
      const float *even = from + block + k, *odd = even + half, *twiddle = twiddles + span + k;
      const float real = odd[0] * twiddle[0] - odd[1] * twiddle[1];
      const float imaginary = odd[0] * twiddle[1] + odd[1] * twiddle[0];
      float* out = to + 2 * block + k;
      out[0] = even[0] + real;
      out[1] = even[1] + imaginary;
      out[span] = even[0] - real;
      out[span + 1] = even[1] - imaginary;
    }
  }
}

inline void fft_by_blocks(Sizes size, const float* signal, const float* twiddles, float* work, float* spectrum) {
  OnThreads::run(size.i, [=](int row) {
    const auto run_pass = [&](const float* from, float* to, int span) {
      // A short block is unrolled only if its length is a constant.
      switch (span) {
        case 1: return fft_pass(from, twiddles, to, size.j, 2);
        case 2: return fft_pass(from, twiddles, to, size.j, 4);
        case 4: return fft_pass(from, twiddles, to, size.j, 8);
        default: return fft_pass(from, twiddles, to, size.j, 2 * span);
      }
    };
    const Index first = Index{2} * row * size.j;
    simulation::for_each_pass(size.j, signal + first, work + first, spectrum + first, run_pass);
  });
}

}  // namespace peer
