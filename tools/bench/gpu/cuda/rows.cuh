// Kernels that normalise rows. A block holds its row in registers, `Quads` to a thread, and so reads it only once.
#pragma once

#include "../../peers/peer.hpp"
#include "launch.cuh"
#include "threads.cuh"

namespace peer {

template <int Quads, bool Aligned>
struct HeldRow {
  Quad quads[Quads];
  int width;

  __device__ HeldRow(const float* matrix, int row_width, float padding) : width(row_width) {
#pragma unroll
    for (int q = 0; q < Quads; ++q) quads[q] = load_within<Aligned>(matrix + start(), column(q), width, padding);
  }

  __device__ int start() const { return blockIdx.x * width; }
  __device__ static int column(int q) { return 4 * (q * blockDim.x + threadIdx.x); }

  // Calls `visit(cell, column)`, for the padding too.
  template <class Visit>
  __device__ void for_each(Visit visit) {
#pragma unroll
    for (int i = 0; i < 4 * Quads; ++i) visit(quads[i / 4].cell[i % 4], column(i / 4) + i % 4);
  }

  __device__ void store(float* matrix) const {
#pragma unroll
    for (int q = 0; q < Quads; ++q) store_within<Aligned>(matrix + start(), column(q), width, quads[q]);
  }
};

// A row too long for one block makes the launch fail.
inline int threads_for_row(int width, int quads) { return pieces(width, 4 * quads * warp_lanes) * warp_lanes; }

template <int Quads, bool Aligned>
__global__ void softmax_kernel(int width, const float* __restrict__ x, float* __restrict__ y) {
  HeldRow<Quads, Aligned> row(x, width, Max::identity);
  float top = Max::identity, sum = 0;
  row.for_each([&](float cell, int) { top = fmaxf(top, cell); });
  top = across_block<Max>(top);
  row.for_each([&](float& cell, int) { sum += cell = expf(cell - top); });
  const float scale = 1 / across_block<Sum, 1>(sum);
  row.for_each([&](float& cell, int) { cell *= scale; });
  row.store(y);
}

template <int Quads>
void softmax(Sizes size, const float* x, float* y) {
  launch_and_wait(size.j % 4 == 0 ? softmax_kernel<Quads, true> : softmax_kernel<Quads, false>, size.i,
                  threads_for_row(size.j, Quads), size.j, x, y);
}

template <int Quads, bool Aligned>
__global__ void layer_norm_kernel(int width, const float* __restrict__ x, const float* __restrict__ gain,
                                  const float* __restrict__ bias, float* __restrict__ y) {
  HeldRow<Quads, Aligned> row(x, width, 0);
  float sum = 0, squares = 0;
  row.for_each([&](float cell, int) { sum += cell; });
  const float mean = across_block<Sum>(sum) / width;
  row.for_each([&](float& cell, int column) {
    cell -= mean;
    if (column < width) squares += cell * cell;
  });
  const float scale = 1 / sqrtf(across_block<Sum, 1>(squares) / width + 1e-5f);
#pragma unroll
  for (int q = 0; q < Quads; ++q) {
    const Quad gains = load_within<Aligned>(gain, row.column(q), width);
    const Quad biases = load_within<Aligned>(bias, row.column(q), width);
#pragma unroll
    for (int c = 0; c < 4; ++c) row.quads[q].cell[c] = row.quads[q].cell[c] * scale * gains.cell[c] + biases.cell[c];
  }
  row.store(y);
}

template <int Quads>
void layer_norm(Sizes size, const float* x, const float* gain, const float* bias, float* y) {
  launch_and_wait(size.j % 4 == 0 ? layer_norm_kernel<Quads, true> : layer_norm_kernel<Quads, false>, size.i,
                  threads_for_row(size.j, Quads), size.j, x, gain, bias, y);
}

}  // namespace peer
