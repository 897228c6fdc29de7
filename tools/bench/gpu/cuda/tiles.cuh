// Kernels that pass their input through a tile in shared memory.
#pragma once

#include "../../peers/peer.hpp"
#include "launch.cuh"
#include "threads.cuh"

namespace peer {

inline constexpr int transpose_threads = 256;

template <int Side>
__global__ void transpose_kernel(int height, int width, const float* __restrict__ in, float* __restrict__ out) {
  __shared__ float tile[Side][Side + 1];  // padded, so that a column lies in every bank
  constexpr int rows_at_once = transpose_threads / Side;
  const int top = blockIdx.y * Side, left = blockIdx.x * Side, x = threadIdx.x;
#pragma unroll
  for (int step = 0; step < Side; step += rows_at_once) {
    const int y = step + threadIdx.y;
    if (top + y < height && left + x < width) tile[y][x] = in[(top + y) * width + left + x];
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < Side; step += rows_at_once) {
    const int y = step + threadIdx.y;
    if (left + y < width && top + x < height) out[(left + y) * height + top + x] = tile[x][y];
  }
}

template <int Side>
void transpose(Sizes size, const float* in, float* out) {
  launch_and_wait(transpose_kernel<Side>, dim3(pieces(size.j, Side), pieces(size.i, Side)),
                  dim3(Side, transpose_threads / Side), size.i, size.j, in, out);
}

inline constexpr int body_tile = 128;

__global__ void n_body_kernel(int n, const float* x, const float* y, const float* z, const float* mass, float* ax,
                              float* ay, float* az) {
  __shared__ float4 tile[body_tile];
  // Bodies past the end have no mass, and so pull nothing.
  const auto body = [=](int i) { return i < n ? make_float4(x[i], y[i], z[i], mass[i]) : make_float4(0, 0, 0, 0); };
  const int i = global_x();
  const float4 own = body(i);
  float sum_x = 0, sum_y = 0, sum_z = 0;
  for (int first = 0; first < n; first += body_tile) {
    tile[threadIdx.x] = body(first + threadIdx.x);
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < body_tile; ++j) {
      const float4 other = tile[j];
      const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      // As exact as vcc's. --use_fast_math makes it an rsqrtf.
      const float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = other.w * inverse * inverse * inverse;
      sum_x += pull * dx;
      sum_y += pull * dy;
      sum_z += pull * dz;
    }
    __syncthreads();
  }
  if (i >= n) return;
  ax[i] = sum_x;
  ay[i] = sum_y;
  az[i] = sum_z;
}

inline void n_body(Sizes size, const float* x, const float* y, const float* z, const float* mass, float* ax, float* ay,
                   float* az) {
  launch_and_wait(n_body_kernel, pieces(size.n, body_tile), body_tile, size.n, x, y, z, mass, ax, ay, az);
}

}  // namespace peer
