// What the kernels share: 16-byte accesses, and reductions across a block.
#pragma once

#include <cuda_runtime.h>

namespace peer {

inline constexpr int warp_lanes = 32;

__device__ inline int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

struct Quad {
  float cell[4];
};

__device__ inline Quad load_quad(const float* cells) {
  const float4 loaded = *reinterpret_cast<const float4*>(cells);
  return {{loaded.x, loaded.y, loaded.z, loaded.w}};
}

__device__ inline void store_quad(float* cells, const Quad& quad) {
  *reinterpret_cast<float4*>(cells) = make_float4(quad.cell[0], quad.cell[1], quad.cell[2], quad.cell[3]);
}

// Four cells of a row, with `padding` from `width` on. `Aligned` promises that every row is made of whole quads.
template <bool Aligned>
__device__ Quad load_within(const float* row, int column, int width, float padding = 0) {
  Quad quad{{padding, padding, padding, padding}};
  if constexpr (Aligned) {
    if (column < width) quad = load_quad(row + column);
  } else {
#pragma unroll
    for (int c = 0; c < 4; ++c)
      if (column + c < width) quad.cell[c] = row[column + c];
  }
  return quad;
}

template <bool Aligned>
__device__ void store_within(float* row, int column, int width, const Quad& quad) {
  if constexpr (Aligned) {
    if (column < width) store_quad(row + column, quad);
  } else {
#pragma unroll
    for (int c = 0; c < 4; ++c)
      if (column + c < width) row[column + c] = quad.cell[c];
  }
}

struct Sum {
  static constexpr float identity = 0;
  __device__ static float merge(float a, float b) { return a + b; }
};

struct Max {
  static constexpr float identity = -__builtin_huge_valf();
  __device__ static float merge(float a, float b) { return fmaxf(a, b); }
};

template <class Operation>
__device__ float across_warp(float value) {
#pragma unroll
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2)
    value = Operation::merge(value, __shfl_xor_sync(~0u, value, distance));
  return value;
}

// Every thread gets the result. The block is one row of whole warps. Each of a kernel's reductions has its own `Step`,
// and so its own shared memory, which saves a second barrier.
template <class Operation, int Step = 0>
__device__ float across_block(float value) {
  __shared__ float of_warp[warp_lanes];
  const unsigned lane = threadIdx.x % warp_lanes;
  value = across_warp<Operation>(value);
  if (lane == 0) of_warp[threadIdx.x / warp_lanes] = value;
  __syncthreads();
  value = Operation::identity;
  if (lane < blockDim.x / warp_lanes) value = of_warp[lane];
  return across_warp<Operation>(value);
}

}  // namespace peer
