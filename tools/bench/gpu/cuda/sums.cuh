// Kernels that read much and write little.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../peers/peer.hpp"
#include "launch.cuh"
#include "threads.cuh"

namespace peer {

// The share of one thread among `threads`. The first `quads` quads are read 16 bytes at a time.
__device__ inline float partial_dot(const float* a, const float* b, int n, int quads, int thread, int threads) {
  float sum = 0;
#pragma unroll 4
  for (int quad = thread; quad < quads; quad += threads) {
    const Quad x = load_quad(a + 4 * quad), y = load_quad(b + 4 * quad);
#pragma unroll
    for (int c = 0; c < 4; ++c) sum += x.cell[c] * y.cell[c];
  }
  for (int i = 4 * quads + thread; i < n; i += threads) sum += a[i] * b[i];
  return sum;
}

inline constexpr int dot_threads = 512;
__device__ volatile float block_sums[dot_threads];
__device__ unsigned finished_blocks;

// The last block to finish adds up the others' sums, which saves a second launch.
__global__ void dot_kernel(int n, const float* __restrict__ a, const float* __restrict__ b, float* result) {
  const float sum = across_block<Sum>(partial_dot(a, b, n, n / 4, global_x(), gridDim.x * blockDim.x));
  bool is_last = false;
  if (threadIdx.x == 0) {
    block_sums[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(&finished_blocks, gridDim.x - 1) == gridDim.x - 1;  // and wraps to 0 for the next launch
    __threadfence();
  }
  if (!__syncthreads_or(is_last)) return;
  const float total = across_block<Sum, 1>(threadIdx.x < gridDim.x ? block_sums[threadIdx.x] : 0.0f);
  if (threadIdx.x == 0) *result = total;
}

inline void dot(Sizes size, const float* a, const float* b, float* result) {
  // The GPU writes to the host's memory, which saves a copy.
  static float* pinned = nullptr;
  if (pinned == nullptr) check(cudaMallocHost(&pinned, sizeof(float)));
  launch_and_wait(dot_kernel, std::min(3 * multiprocessors, dot_threads), dot_threads, size.n, a, b, pinned);
  *result = *pinned;
}

__global__ void gemv_kernel(int width, const float* __restrict__ a, const float* __restrict__ x, float* y) {
  const int row = blockIdx.x, quads = width % 4 == 0 ? width / 4 : 0;
  const float sum = across_block<Sum>(partial_dot(a + row * width, x, width, quads, threadIdx.x, blockDim.x));
  if (threadIdx.x == 0) y[row] = sum;
}

inline void gemv(Sizes size, const float* a, const float* x, float* y) {
  launch_and_wait(gemv_kernel, size.i, 256, size.k, a, x, y);
}

inline constexpr int slab_rows = 512;
inline constexpr int slab_warps = 8;

// Each block sums a slab of rows, since the columns alone are too few to fill the GPU.
template <bool Aligned>
__global__ void column_sums_kernel(int height, int width, const float* __restrict__ x, float* sums) {
  __shared__ Quad of_warp[slab_warps][warp_lanes];
  const int column = 4 * global_x(), top = blockIdx.y * slab_rows, bottom = min(top + slab_rows, height);
  Quad sum{};
#pragma unroll 4
  for (int row = top + threadIdx.y; row < bottom; row += slab_warps) {
    const Quad quad = load_within<Aligned>(x + row * width, column, width);
#pragma unroll
    for (int c = 0; c < 4; ++c) sum.cell[c] += quad.cell[c];
  }
  of_warp[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  const int c = threadIdx.y;
  if (c >= 4 || column + c >= width) return;
  float total = 0;
  for (int warp = 0; warp < slab_warps; ++warp) total += of_warp[warp][threadIdx.x].cell[c];
  atomicAdd(sums + column + c, total);
}

inline void column_sums(Sizes size, const float* x, float* sums) {
  check(cudaMemsetAsync(sums, 0, size.j * sizeof(float), stream));
  launch_and_wait(size.j % 4 == 0 ? column_sums_kernel<true> : column_sums_kernel<false>,
                  dim3(pieces(size.j, 4 * warp_lanes), pieces(size.i, slab_rows)), dim3(warp_lanes, slab_warps), size.i,
                  size.j, x, sums);
}

inline constexpr int bin_count = 256;

// Each lane counts in a bank of its own, so a warp's updates never conflict.
__global__ void __launch_bounds__(1024) histogram_kernel(int n, const std::uint8_t* __restrict__ pixels, int* bins) {
  __shared__ int counts[bin_count][warp_lanes];
  const int lane = threadIdx.x % warp_lanes, threads = gridDim.x * blockDim.x;
  for (int bin = threadIdx.x / warp_lanes; bin < bin_count; bin += blockDim.x / warp_lanes) counts[bin][lane] = 0;
  __syncthreads();
#pragma unroll 2
  for (int i = global_x(); i < n / 16; i += threads) {
    const uint4 loaded = reinterpret_cast<const uint4*>(pixels)[i];
    const unsigned words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (int byte = 0; byte < 16; ++byte) atomicAdd(&counts[words[byte / 4] >> (byte % 4 * 8) & 255][lane], 1);
  }
  for (int i = n / 16 * 16 + global_x(); i < n; i += threads) atomicAdd(&counts[pixels[i]][lane], 1);
  __syncthreads();
  if (threadIdx.x >= bin_count) return;
  int total = 0;
  for (int step = 0; step < warp_lanes; ++step) total += counts[threadIdx.x][(lane + step) % warp_lanes];
  atomicAdd(bins + threadIdx.x, total);
}

inline void histogram(Sizes size, const std::uint8_t* pixels, int* bins) {
  launch_and_wait(histogram_kernel, 2 * multiprocessors, 1024, size.n, pixels, bins);
}

}  // namespace peer
