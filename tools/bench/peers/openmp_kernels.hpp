// kernels.hpp by hand in OpenMP: loops in their best order, edges split off, and no intrinsics.
#pragma once

#include <vector>

#include "formulas.hpp"

namespace peer {

inline void triad(Sizes size, float s, const float* a, const float* b, float* c) {
  const Index n = size.n;
#pragma omp parallel for simd schedule(simd : static) firstprivate(s, a, b, c)
  for (Index i = 0; i < n; ++i) c[i] = a[i] + s * b[i];
}

inline void triad_streaming(Sizes size, float s, const float* a, const float* b, float* c) {
  constexpr Index block = 4096;
#pragma omp parallel for firstprivate(s, a, b, c)
  for (Index begin = 0; begin < size.n; begin += block) {
    const Index count = std::min(block, size.n - begin);
    float* out = c + begin;
#pragma omp simd aligned(out : 64) nontemporal(out)
    for (Index i = 0; i < count; ++i) out[i] = a[begin + i] + s * b[begin + i];
  }
}

// Several vectors of partial sums hide the latency of the addition; g++ would keep one.
inline float dot_product(const float* a, const float* b, Index count) {
  constexpr Index lanes = 64;
  float sums[lanes] = {};
  Index i = 0;
  for (; i + lanes <= count; i += lanes)
    for (Index lane = 0; lane < lanes; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  float sum = 0;
  for (; i < count; ++i) sum += a[i] * b[i];
  for (const float part : sums) sum += part;
  return sum;
}

inline void dot(Sizes size, const float* a, const float* b, float* result) {
  const Index n = size.n;
  float sum = 0;
#pragma omp parallel for simd schedule(simd : static) reduction(+ : sum) firstprivate(a, b)
  for (Index i = 0; i < n; ++i) sum += a[i] * b[i];
  *result = sum;
}

inline void dot_unrolled(Sizes size, const float* a, const float* b, float* result) {
  constexpr Index block = 16384;
  float sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (Index begin = 0; begin < size.n; begin += block)
    sum += dot_product(a + begin, b + begin, std::min(block, size.n - begin));
  *result = sum;
}

inline void mandelbrot(Sizes size, int limit, int* steps) {
#pragma omp parallel for schedule(dynamic) firstprivate(size, limit, steps)
  for (int y = 0; y < size.i; ++y) {
#pragma omp simd
    for (int x = 0; x < size.j; ++x)
      steps[y * size.j + x] = escape_steps(real_part(x, size.j), imaginary_part(y, size.i), limit);
  }
}

// Neither compiler widens a loop that holds a `while`, so this turns the nest inside out and keeps the masks by hand.
inline void mandelbrot_masked(Sizes size, int limit, int* steps) {
  constexpr int lanes = 64;
#pragma omp parallel for schedule(dynamic) firstprivate(size, limit, steps)
  for (int y = 0; y < size.i; ++y) {
    const float ci = imaginary_part(y, size.i);
    for (int x = 0; x < size.j; x += lanes) {
      float cr[lanes], zr[lanes], zi[lanes];
      int counts[lanes] = {};
      for (int lane = 0; lane < lanes; ++lane) {
        zr[lane] = cr[lane] = real_part(x + lane, size.j);
        zi[lane] = ci;
      }
      for (int n = 0, any = 1; n < limit && any != 0; ++n) {
        any = 0;
#pragma omp simd reduction(| : any)
        for (int lane = 0; lane < lanes; ++lane) {
          const float r = zr[lane], i = zi[lane];
          const int inside = static_cast<int>(counts[lane] == n) & static_cast<int>(r * r + i * i <= 4);
          zr[lane] = r * r - i * i + cr[lane];
          zi[lane] = 2 * r * i + ci;
          counts[lane] += inside;
          any |= inside;
        }
      }
      std::copy_n(counts, std::min(lanes, size.j - x), &steps[y * size.j + x]);
    }
  }
}

inline void black_scholes(Sizes size, float rate, float volatility, const float* spot, const float* strike,
                          const float* years, float* price) {
  const Index n = size.n;
#pragma omp parallel for simd schedule(simd : static) firstprivate(rate, volatility, spot, strike, years, price)
  for (Index i = 0; i < n; ++i) price[i] = call_price(rate, volatility, spot[i], strike[i], years[i]);
}

inline void softmax(Sizes size, const float* x, float* y) {
#pragma omp parallel for firstprivate(size)
  for (Index i = 0; i < size.i; ++i) {
    const float* __restrict in = x + i * size.j;
    float* __restrict out = y + i * size.j;
    float top = in[0], sum = 0;
#pragma omp simd reduction(max : top)
    for (Index j = 0; j < size.j; ++j) top = in[j] > top ? in[j] : top;
#pragma omp simd reduction(+ : sum)
    for (Index j = 0; j < size.j; ++j) sum += out[j] = std::exp(in[j] - top);
    const float scale = 1 / sum;
#pragma omp simd
    for (Index j = 0; j < size.j; ++j) out[j] *= scale;
  }
}

// Walks through all the planes `Rows` rows at a time, so that a plane's rows are still cached for its neighbours.
template <Index Rows>
void heat_step(Sizes size, const float* u, float* next) {
  const Index row = size.k, plane = row * size.j;
#pragma omp parallel for collapse(2) firstprivate(size, row, plane, u, next)
  for (Index first = 1; first < size.j - 1; first += Rows) {
    for (Index i = 1; i < size.i - 1; ++i) {
      for (Index j = first; j < std::min<Index>(first + Rows, size.j - 1); ++j) {
        const Index start = i * plane + j * row;
#pragma omp simd
        for (Index k = 1; k < row - 1; ++k) next[start + k] = heated(u + start + k, row, plane);
      }
    }
  }
}

inline void box_blur(Sizes size, const std::uint8_t* in, std::uint8_t* out) {
  const Index height = size.i, width = size.j;
#pragma omp parallel for firstprivate(height, width, in, out)
  for (Index y = 0; y < height; ++y) {
    const std::uint8_t* above = in + std::max<Index>(y - 1, 0) * width;
    const std::uint8_t* level = in + y * width;
    const std::uint8_t* below = in + std::min(y + 1, height - 1) * width;
    std::uint8_t* row = out + y * width;
#pragma omp simd
    for (Index x = 1; x < width - 1; ++x) {
      const auto sum = static_cast<std::uint16_t>(above[x - 1] + above[x] + above[x + 1] + level[x - 1] + level[x] +
                                                  level[x + 1] + below[x - 1] + below[x] + below[x + 1]);
      row[x] = static_cast<std::uint8_t>(sum / 9);
    }
    for (const Index x : {Index{0}, width - 1}) row[x] = blurred(in, height, width, y, x);
  }
}

inline void box_blur_separable(Sizes size, const std::uint8_t* in, std::uint8_t* out) {
  const Index height = size.i, width = size.j;
#pragma omp parallel firstprivate(height, width, in, out)
  {
    std::vector<std::uint16_t> buffer(static_cast<std::size_t>(width + 2));
    std::uint16_t* sums = buffer.data() + 1;
#pragma omp for nowait
    for (Index y = 0; y < height; ++y) {
      const std::uint8_t* above = in + std::max<Index>(y - 1, 0) * width;
      const std::uint8_t* level = in + y * width;
      const std::uint8_t* below = in + std::min(y + 1, height - 1) * width;
      std::uint8_t* row = out + y * width;
#pragma omp simd
      for (Index x = 0; x < width; ++x) sums[x] = static_cast<std::uint16_t>(above[x] + level[x] + below[x]);
      sums[-1] = sums[0];
      sums[width] = sums[width - 1];
#pragma omp simd
      for (Index x = 0; x < width; ++x)
        row[x] = static_cast<std::uint8_t>(static_cast<std::uint16_t>(sums[x - 1] + sums[x] + sums[x + 1]) / 9);
    }
  }
}

// With several tables a thread, an update seldom waits for the one before it.
template <int Tables>
void histogram(Sizes size, const std::uint8_t* pixels, int* bins) {
  const Index whole = size.n / 8 * 8;
#pragma omp parallel reduction(+ : bins[ : 256]) firstprivate(whole, pixels)
  {
    int tables[Tables][256] = {};
#pragma omp for nowait
    for (Index i = 0; i < whole; i += 8)
      for (int lane = 0; lane < 8; ++lane) ++tables[lane % Tables][pixels[i + lane]];
    for (const auto& table : tables)
      for (int bin = 0; bin < 256; ++bin) bins[bin] += table[bin];
  }
  for (Index i = whole; i < size.n; ++i) ++bins[pixels[i]];
}

inline void gemv(Sizes size, const float* a, const float* x, float* y) {
#pragma omp parallel for
  for (Index i = 0; i < size.i; ++i) y[i] = dot_product(a + i * size.k, x, size.k);
}

// Writes the products of `x` with up to four rows of `a`.
inline void four_dot_products(const float* a, Index rows, const float* x, Index count, float* out) {
  const auto row = [&](Index wanted) { return a + std::min(wanted, rows - 1) * count; };
  const float *a0 = row(0), *a1 = row(1), *a2 = row(2), *a3 = row(3);
  float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (Index k = 0; k < count; ++k) {
    s0 += a0[k] * x[k];
    s1 += a1[k] * x[k];
    s2 += a2[k] * x[k];
    s3 += a3[k] * x[k];
  }
  const float sums[] = {s0, s1, s2, s3};
  for (Index i = 0; i < std::min<Index>(rows, 4); ++i) out[i] = sums[i];
}

inline void gemv_four_rows(Sizes size, const float* a, const float* x, float* y) {
#pragma omp parallel for
  for (Index i = 0; i < size.i; i += 4) four_dot_products(a + i * size.k, size.i - i, x, size.k, y + i);
}

inline void matmul(Sizes size, const float* a, const float* b, float* c) {
#pragma omp parallel for firstprivate(size, a, b, c)
  for (Index i = 0; i < size.i; ++i) {
    float* row = c + i * size.j;
    std::fill_n(row, size.j, 0.0f);
    for (Index k = 0; k < size.k; ++k) {
      const float factor = a[i * size.k + k];
#pragma omp simd
      for (Index j = 0; j < size.j; ++j) row[j] += factor * b[k * size.j + j];
    }
  }
}

// Copies a panel of b's columns, and then keeps a 4 x Width tile of c in registers.
template <Index Width, bool Transposed = false>
void matmul_tiled(Sizes size, const float* a, const float* b, float* c) {
  constexpr Index height = 4;
  struct alignas(64) Row {
    float cells[Width];
  };
#pragma omp parallel firstprivate(size, a, b, c)
  {
    std::vector<Row> panel(static_cast<std::size_t>(size.k));
#pragma omp for nowait
    for (Index j = 0; j < size.j; j += Width) {
      const Index columns = std::min(Width, size.j - j);
      for (Index k = 0; k < size.k; ++k)
        for (Index x = 0; x < columns; ++x)
          panel[k].cells[x] = Transposed ? b[(j + x) * size.k + k] : b[k * size.j + j + x];
      for (Index i = 0; i < size.i; i += height) {
        const float* rows[height];
        for (Index y = 0; y < height; ++y) rows[y] = a + std::min<Index>(i + y, size.i - 1) * size.k;
        float tile[height][Width] = {};
        for (Index k = 0; k < size.k; ++k) {
#pragma omp simd
          for (Index x = 0; x < Width; ++x)
            for (Index y = 0; y < height; ++y) tile[y][x] += rows[y][k] * panel[k].cells[x];
        }
        for (Index y = 0; y < std::min(height, size.i - i); ++y)
          std::copy_n(tile[y], columns, c + (i + y) * size.j + j);
      }
    }
  }
}

}  // namespace peer
