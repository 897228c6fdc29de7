// Kernels in which each cell is computed by itself.
#pragma once

#include "../../peers/formulas.hpp"
#include "launch.cuh"
#include "threads.cuh"

namespace peer {

template <class Formula, class... Quads>
__device__ Quad map_quad(Formula formula, Quads... quads) {
  Quad result;
#pragma unroll
  for (int c = 0; c < 4; ++c) result.cell[c] = formula(quads.cell[c]...);
  return result;
}

template <class Formula, class... Cells>
__global__ void map_kernel(int n, Formula formula, float* out, const Cells*... in) {
  const int first = 4 * global_x();
  if (first + 4 <= n) {
    store_quad(out + first, map_quad(formula, load_quad(in + first)...));
  } else {
    for (int i = first; i < n; ++i) out[i] = formula(in[i]...);
  }
}

template <class Formula, class... Cells>
void map(int n, Formula formula, float* out, const Cells*... in) {
  launch_and_wait(map_kernel<Formula, Cells...>, pieces(n, 4 * 256), 256, n, formula, out, in...);
}

struct Triad {
  float s;
  __device__ float operator()(float a, float b) const { return a + s * b; }
};

inline void triad(Sizes size, float s, const float* a, const float* b, float* c) { map(size.n, Triad{s}, c, a, b); }

struct CallPrice {
  float rate, volatility;
  __device__ float operator()(float spot, float strike, float years) const {
    return call_price(rate, volatility, spot, strike, years);
  }
};

inline void black_scholes(Sizes size, float rate, float volatility, const float* spot, const float* strike,
                          const float* years, float* price) {
  map(size.n, CallPrice{rate, volatility}, price, spot, strike, years);
}

__global__ void mandelbrot_kernel(int height, int width, int limit, int* steps) {
  const int x = global_x(), y = global_y();
  if (x < width && y < height)
    steps[y * width + x] = escape_steps(real_part(x, width), imaginary_part(y, height), limit);
}

// A warp covers 8 x 4 pixels, whose loops end closer together than those of 32 in a line.
inline void mandelbrot(Sizes size, int limit, int* steps) {
  launch_and_wait(mandelbrot_kernel, dim3(pieces(size.j, 8), pieces(size.i, 16)), dim3(8, 16), size.i, size.j, limit,
                  steps);
}

}  // namespace peer
