// more_kernels.hpp by hand in OpenMP.
#pragma once

#include <limits>
#include <vector>

#include "openmp_kernels.hpp"

namespace peer {

inline void n_body(Sizes size, const float* x, const float* y, const float* z, const float* mass, float* ax, float* ay,
                   float* az) {
#pragma omp parallel for firstprivate(size, x, y, z, mass)
  for (Index i = 0; i < size.n; ++i) {
    float sum_x = 0, sum_y = 0, sum_z = 0;
#pragma omp simd reduction(+ : sum_x, sum_y, sum_z)
    for (Index j = 0; j < size.n; ++j) {
      const float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = mass[j] * inverse * inverse * inverse;
      sum_x += pull * dx;
      sum_y += pull * dy;
      sum_z += pull * dz;
    }
    ax[i] = sum_x;
    ay[i] = sum_y;
    az[i] = sum_z;
  }
}

template <Index Tile>
void transpose(Sizes size, const float* in, float* out) {
#pragma omp parallel for firstprivate(size, in, out)
  for (Index left = 0; left < size.j; left += Tile)
    for (Index top = 0; top < size.i; top += Tile)
      for (Index j = left; j < std::min<Index>(left + Tile, size.j); ++j)
        for (Index i = top; i < std::min<Index>(top + Tile, size.i); ++i) out[j * size.i + i] = in[i * size.j + j];
}

inline void sparse_gemv(Sizes size, const int* starts, const int* columns, const float* values, const float* x,
                        float* y) {
#pragma omp parallel for firstprivate(starts, columns, values, x, y)
  for (Index i = 0; i < size.i; ++i) {
    float sum = 0;
    for (Index entry = starts[i]; entry < starts[i + 1]; ++entry) sum += values[entry] * x[columns[entry]];
    y[i] = sum;
  }
}

inline void layer_norm(Sizes size, const float* x, const float* gain, const float* bias, float* y) {
#pragma omp parallel for firstprivate(size, gain, bias)
  for (Index i = 0; i < size.i; ++i) {
    const float* in = x + i * size.j;
    float* out = y + i * size.j;
    float sum = 0, squares = 0;
    for (Index j = 0; j < size.j; ++j) sum += in[j];
    const float mean = sum / static_cast<float>(size.j);
    for (Index j = 0; j < size.j; ++j) squares += (in[j] - mean) * (in[j] - mean);
    const float scale = 1 / std::sqrt(squares / static_cast<float>(size.j) + 1e-5f);
#pragma omp simd
    for (Index j = 0; j < size.j; ++j) out[j] = (in[j] - mean) * scale * gain[j] + bias[j];
  }
}

inline void convolve(Sizes size, const float* in, const float* weights, float* out) {
  const Index height = size.i, width = size.j;
#pragma omp parallel for firstprivate(height, width, in, out)
  for (Index y = 0; y < height; ++y) {
    float* row = out + y * width;
    const bool inner = y >= 2 && y < height - 2 && width >= 4;
    for (Index x = 0; x < (inner ? 2 : width); ++x) row[x] = convolved(in, weights, height, width, y, x);
    if (!inner) continue;
    float taps[25];
    std::copy_n(weights, 25, taps);
#pragma omp simd
    for (Index x = 2; x < width - 2; ++x) {
      float sum = 0;
#pragma GCC unroll 25
      for (int tap = 0; tap < 25; ++tap) sum += taps[tap] * in[(y + tap / 5 - 2) * width + x + tap % 5 - 2];
      row[x] = sum;
    }
    for (Index x = width - 2; x < width; ++x) row[x] = convolved(in, weights, height, width, y, x);
  }
}

inline void matmul_transposed(Sizes size, const float* a, const float* b, float* c) {
#pragma omp parallel for
  for (Index j = 0; j < size.j; j += 4)
    for (Index i = 0; i < size.i; ++i)
      four_dot_products(b + j * size.k, size.j - j, a + i * size.k, size.k, c + i * size.j + j);
}

// Transposes a block of points, so that each lane follows one point.
inline void nearest_centre(Sizes size, const float* points, const float* centres, int* nearest) {
  constexpr Index lanes = 64;
#pragma omp parallel firstprivate(size, points, centres)
  {
    std::vector<float> block(static_cast<std::size_t>(size.k * lanes));
#pragma omp for nowait
    for (Index first = 0; first < size.n; first += lanes) {
      const Index count = std::min(lanes, size.n - first);
      for (Index lane = 0; lane < count; ++lane)
        for (Index k = 0; k < size.k; ++k) block[k * lanes + lane] = points[(first + lane) * size.k + k];
      float least[lanes];
      int best[lanes] = {};
      std::fill_n(least, lanes, std::numeric_limits<float>::max());
      for (int j = 0; j < size.j; ++j) {
        float distance[lanes] = {};
        for (Index k = 0; k < size.k; ++k) {
#pragma omp simd
          for (Index lane = 0; lane < lanes; ++lane) {
            const float difference = block[k * lanes + lane] - centres[j * size.k + k];
            distance[lane] += difference * difference;
          }
        }
#pragma omp simd
        for (Index lane = 0; lane < lanes; ++lane) {
          best[lane] = distance[lane] < least[lane] ? j : best[lane];
          least[lane] = distance[lane] < least[lane] ? distance[lane] : least[lane];
        }
      }
      std::copy_n(best, count, nearest + first);
    }
  }
}

inline void column_sums(Sizes size, const float* x, float* sums) {
  const Index width = size.j;
  std::fill_n(sums, width, 0.0f);
#pragma omp parallel for reduction(+ : sums[ : width]) firstprivate(x)
  for (Index i = 0; i < size.i; ++i) {
#pragma omp simd
    for (Index j = 0; j < width; ++j) sums[j] += x[i * width + j];
  }
}

inline void rgb_to_grey(Sizes size, const std::uint8_t* rgb, std::uint8_t* grey) {
  const Index n = size.n;
#pragma omp parallel for simd schedule(simd : static) firstprivate(rgb, grey)
  for (Index i = 0; i < n; ++i) grey[i] = grey_of(rgb + 3 * i);
}

inline void collatz(Sizes size, int* steps) {
#pragma omp parallel for schedule(dynamic, 1024)
  for (Index i = 0; i < size.n; ++i) steps[i] = collatz_steps(static_cast<std::uint64_t>(i + 1));
}

}  // namespace peer
