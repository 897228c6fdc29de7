// Stencils. A thread marches along the outermost axis, and keeps in registers what its next step needs again.
#pragma once

#include <cstdint>

#include "../../peers/peer.hpp"
#include "launch.cuh"
#include "threads.cuh"

namespace peer {

inline constexpr int march_steps = 16;

__global__ void heat_step_kernel(Sizes size, const float* __restrict__ u, float* __restrict__ next) {
  // A thread for the border too, so that a warp's accesses are aligned.
  const int k = global_x(), j = global_y();
  if (k < 1 || k >= size.k - 1 || j < 1 || j >= size.j - 1) return;
  const int first = 1 + blockIdx.z * march_steps, end = min(first + march_steps, size.i - 1);
  const int row = size.k, plane = size.j * size.k;
  int at = first * plane + j * row + k;
  float behind = u[at - plane], here = u[at];
#pragma unroll 4
  for (int i = first; i < end; ++i, at += plane) {
    const float ahead = u[at + plane];
    next[at] = 0.4f * here + 0.1f * (behind + ahead + u[at - row] + u[at + row] + u[at - 1] + u[at + 1]);
    behind = here;
    here = ahead;
  }
}

inline void heat_step(Sizes size, const float* u, float* next) {
  launch_and_wait(heat_step_kernel, dim3(pieces(size.k, 64), pieces(size.j, 4), pieces(size.i - 2, march_steps)),
                  dim3(64, 4), size, u, next);
}

// For each of four pixels, its sum with its left and right neighbours.
struct RowSums {
  unsigned cell[4];
};

template <bool Aligned>
__device__ RowSums row_sums(const std::uint8_t* row, int x, int width) {
  unsigned pixels[6] = {row[max(x - 1, 0)]};
  pixels[5] = row[min(x + 4, width - 1)];
  const unsigned word = Aligned ? *reinterpret_cast<const unsigned*>(row + x) : 0;
#pragma unroll
  for (int c = 0; c < 4; ++c) pixels[c + 1] = Aligned ? word >> 8 * c & 255 : row[min(x + c, width - 1)];
  RowSums sums;
#pragma unroll
  for (int c = 0; c < 4; ++c) sums.cell[c] = pixels[c] + pixels[c + 1] + pixels[c + 2];
  return sums;
}

template <bool Aligned>
__global__ void box_blur_kernel(int height, int width, const std::uint8_t* __restrict__ in,
                                std::uint8_t* __restrict__ out) {
  const int x = 4 * global_x(), top = blockIdx.y * march_steps;
  if (x >= width) return;
  RowSums above = row_sums<Aligned>(in + max(top - 1, 0) * width, x, width);
  RowSums here = row_sums<Aligned>(in + top * width, x, width);
#pragma unroll
  for (int step = 0; step < march_steps; ++step) {
    const int y = top + step;
    const RowSums below = row_sums<Aligned>(in + min(y + 1, height - 1) * width, x, width);
    unsigned word = 0;
#pragma unroll
    for (int c = 0; c < 4; ++c) {
      const unsigned mean = (above.cell[c] + here.cell[c] + below.cell[c]) / 9;
      word |= mean << 8 * c;
      if (!Aligned && y < height && x + c < width) out[y * width + x + c] = static_cast<std::uint8_t>(mean);
    }
    if (Aligned && y < height) *reinterpret_cast<unsigned*>(out + y * width + x) = word;
    above = here;
    here = below;
  }
}

inline void box_blur(Sizes size, const std::uint8_t* in, std::uint8_t* out) {
  launch_and_wait(size.j % 4 == 0 ? box_blur_kernel<true> : box_blur_kernel<false>,
                  dim3(pieces(size.j, 4 * 128), pieces(size.i, march_steps)), 128, size.i, size.j, in, out);
}

}  // namespace peer
