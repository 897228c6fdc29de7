// A product in register tiles. A block of 16 x 16 threads computes `Side` x `Side` cells. It fetches the operands' next
// slices while it multiplies the current ones, which lie in the other half of shared memory.
#pragma once

#include "../../peers/peer.hpp"
#include "launch.cuh"
#include "threads.cuh"

namespace peer {

inline constexpr int matmul_threads = 256;

// A thread's cells are patches of 4 x 4, this far apart, so that a warp reads neighbouring quads of shared memory.
inline constexpr int patch_pitch = 64;

// Whether K is an operand's last axis, as in `a`, or its first.
enum class KAxis { Last, First };

// A step's part of an operand, one quad for each thread. It is indexed by k first, however the operand is stored.
template <int Side, KAxis Axis>
struct alignas(16) Slice {
  static constexpr int depth = 4 * matmul_threads / Side;
  static constexpr int quads_in_row = (Axis == KAxis::Last ? depth : Side) / 4;

  float cell[depth][Side + 4];  // padded, to spread a transposing store over the banks

  __device__ static int row() { return threadIdx.x / quads_in_row; }
  __device__ static int column() { return threadIdx.x % quads_in_row * 4; }

  // This thread's quad of the slice that starts at `k`, and at `first` of the other axis. It is zero outside the
  // matrix.
  template <bool Aligned>
  __device__ static Quad fetch(const float* matrix, int first, int extent, int k, int k_extent) {
    constexpr bool k_last = Axis == KAxis::Last;
    const int height = k_last ? extent : k_extent, width = k_last ? k_extent : extent;
    const int y = (k_last ? first : k) + row(), x = (k_last ? k : first) + column();
    return y < height ? load_within<Aligned>(matrix + y * width, x, width) : Quad{};
  }

  __device__ void put(const Quad& quad) {
    if constexpr (Axis == KAxis::Last) {
#pragma unroll
      for (int c = 0; c < 4; ++c) cell[column() + c][row()] = quad.cell[c];
    } else {
      store_quad(&cell[row()][column()], quad);
    }
  }
};

template <int Side, KAxis AxisOfB, bool Aligned>
__global__ void __launch_bounds__(matmul_threads, 2)
    matmul_kernel(Sizes size, const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c) {
  using SliceOfA = Slice<Side, KAxis::Last>;
  using SliceOfB = Slice<Side, AxisOfB>;
  constexpr int depth = SliceOfA::depth, patches = Side / patch_pitch;
  __shared__ SliceOfA a_slices[2];
  __shared__ SliceOfB b_slices[2];
  const int top = blockIdx.y * Side, left = blockIdx.x * Side;
  const int y = threadIdx.x / 16 * 4, x = threadIdx.x % 16 * 4;

  Quad sums[4 * patches][patches] = {};
  Quad next_a = SliceOfA::template fetch<Aligned>(a, top, size.i, 0, size.k);
  Quad next_b = SliceOfB::template fetch<Aligned>(b, left, size.j, 0, size.k);
  for (int k = 0, half = 0; k < size.k; k += depth, half ^= 1) {
    // One barrier is enough: no thread still reads this half, since all have passed the barrier of the other.
    a_slices[half].put(next_a);
    b_slices[half].put(next_b);
    __syncthreads();
    next_a = SliceOfA::template fetch<Aligned>(a, top, size.i, k + depth, size.k);
    next_b = SliceOfB::template fetch<Aligned>(b, left, size.j, k + depth, size.k);
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      Quad of_a[patches], of_b[patches];
#pragma unroll
      for (int patch = 0; patch < patches; ++patch) {
        of_a[patch] = load_quad(&a_slices[half].cell[step][patch * patch_pitch + y]);
        of_b[patch] = load_quad(&b_slices[half].cell[step][patch * patch_pitch + x]);
      }
#pragma unroll
      for (int i = 0; i < 4 * patches; ++i) {
#pragma unroll
        for (int j = 0; j < 4 * patches; ++j)
          sums[i][j / 4].cell[j % 4] += of_a[i / 4].cell[i % 4] * of_b[j / 4].cell[j % 4];
      }
    }
  }

#pragma unroll
  for (int i = 0; i < 4 * patches; ++i) {
    const int row = top + i / 4 * patch_pitch + y + i % 4;
#pragma unroll
    for (int patch = 0; patch < patches; ++patch)
      if (row < size.i) store_within<Aligned>(c + row * size.j, left + patch * patch_pitch + x, size.j, sums[i][patch]);
  }
}

template <int Side, KAxis AxisOfB>
void matmul(Sizes size, const float* a, const float* b, float* c) {
  const bool aligned = size.j % 4 == 0 && size.k % 4 == 0;
  launch_and_wait(aligned ? matmul_kernel<Side, AxisOfB, true> : matmul_kernel<Side, AxisOfB, false>,
                  dim3(pieces(size.j, Side), pieces(size.i, Side)), matmul_threads, size, a, b, c);
}

}  // namespace peer
