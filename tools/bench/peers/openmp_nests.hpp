// The PolyBench kernels of ../nests in OpenMP. Loops are interchanged or fused so that the inner one is contiguous and
// a matrix is read once, but they are not tiled.
#pragma once

#include <omp.h>

#include <algorithm>

#include "../nests/kernels/factors.hpp"
#include "arrays.hpp"

namespace peer {

using nests::alpha;
using nests::beta;

inline void scale_row(double* row, double factor, Index count) {
#pragma omp simd
  for (Index j = 0; j < count; ++j) row[j] *= factor;
}

inline void add_row(double* to, double factor, const double* from, Index count) {
#pragma omp simd
  for (Index j = 0; j < count; ++j) to[j] += factor * from[j];
}

inline double dot_rows(const double* a, const double* b, Index count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index j = 0; j < count; ++j) sum += a[j] * b[j];
  return sum;
}

// c = scale a b + keep c.
inline void multiply(Sizes size, double scale, const double* a, const double* b, double keep, double* c) {
#pragma omp parallel for firstprivate(size, scale, a, b, c)
  for (Index i = 0; i < size.i; ++i) {
    scale_row(c + i * size.j, keep, size.j);
    for (Index k = 0; k < size.k; ++k) add_row(c + i * size.j, scale * a[i * size.k + k], b + k * size.j, size.j);
  }
}

inline void gemm(Sizes size, double* c, const double* a, const double* b) { multiply(size, alpha, a, b, beta, c); }

inline void mm2(Sizes size, double* d, const double* a, const double* b, const double* c) {
  double* ab = scratch(size.i * size.j);
  multiply(size, alpha, a, b, 0, ab);
  multiply({.i = size.i, .j = size.n, .k = size.j}, 1, ab, c, beta, d);
}

inline void syrk(Sizes size, double* c_cells, double* a_cells) {
  const Matrix c{c_cells, size.j}, a{a_cells, size.k};
#pragma omp parallel for schedule(dynamic, 8) firstprivate(size, c, a)
  for (Index i = 0; i < size.i; ++i)
    for (Index j = 0; j <= i; ++j) c(i, j) = beta * c(i, j) + alpha * dot_rows(&a(i, 0), &a(j, 0), size.k);
}

// Each thread has a strip of columns.
inline void trmm(Sizes size, double* b_cells, double* a_cells) {
  const Matrix b{b_cells, size.j}, a{a_cells, size.i};
#pragma omp parallel firstprivate(size, b, a)
  {
    const Index first = size.j * omp_get_thread_num() / omp_get_num_threads();
    const Index width = size.j * (omp_get_thread_num() + 1) / omp_get_num_threads() - first;
    for (Index i = 0; i < size.i; ++i) {
      for (Index k = i + 1; k < size.i; ++k) add_row(&b(i, first), a(k, i), &b(k, first), width);
      scale_row(&b(i, first), alpha, width);
    }
  }
}

inline void doitgen(Sizes size, double* a_cells, double* c4_cells) {
  const Matrix a{a_cells, size.k}, c4{c4_cells, size.k};
#pragma omp parallel for firstprivate(size, a, c4)
  for (Index row = 0; row < size.i * size.j; ++row) {
    double sum[160] = {};
    for (Index s = 0; s < size.k; ++s) add_row(sum, a(row, s), &c4(s, 0), size.k);
    std::copy_n(sum, size.k, &a(row, 0));
  }
}

inline void covariance(Sizes size, double* out_cells, double* data_cells) {
  const Matrix out{out_cells, size.j}, data{data_cells, size.j};
  const Index columns = size.j;
  double* mean = scratch(columns);
  std::fill_n(mean, columns, 0);
#pragma omp parallel for reduction(+ : mean[ : columns])
  for (Index k = 0; k < size.k; ++k) add_row(mean, 1.0 / size.k, &data(k, 0), columns);
#pragma omp parallel for
  for (Index k = 0; k < size.k; ++k) add_row(&data(k, 0), -1, mean, columns);
#pragma omp parallel for schedule(dynamic, 8) firstprivate(size, out, data, columns)
  for (Index i = 0; i < columns; ++i) {
    std::fill_n(&out(i, i), columns - i, 0);
    for (Index k = 0; k < size.k; ++k) add_row(&out(i, i), data(k, i), &data(k, i), columns - i);
    scale_row(&out(i, i), 1.0 / (size.k - 1), columns - i);
    for (Index j = i + 1; j < columns; ++j) out(j, i) = out(i, j);
  }
}

inline void atax(Sizes size, double* y, const double* a, const double* x) {
  const Index columns = size.j;
  std::fill_n(y, columns, 0);
#pragma omp parallel for reduction(+ : y[ : columns])
  for (Index i = 0; i < size.i; ++i) add_row(y, dot_rows(a + i * columns, x, columns), a + i * columns, columns);
}

inline void mvt(Sizes size, double* x1, double* x2, const double* a, const double* y1, const double* y2) {
  const Index columns = size.j;
#pragma omp parallel for reduction(+ : x2[ : columns]) firstprivate(a, y1)
  for (Index i = 0; i < size.i; ++i) {
    const double* row = a + i * columns;
    const double factor = y2[i];
    double* sums = x2;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index j = 0; j < columns; ++j) {
      sum += row[j] * y1[j];
      sums[j] += row[j] * factor;
    }
    x1[i] += sum;
  }
}

inline void bicg(Sizes size, double* s, double* q, const double* a, const double* p, const double* r) {
  std::fill_n(s, size.j, 0);
  std::fill_n(q, size.i, 0);
  mvt(size, q, s, a, p, r);
}

inline void gemver(Sizes size, double* w, double* x, double* a, const double* u1, const double* v1, const double* u2,
                   const double* v2, const double* y, const double* z) {
  const Index columns = size.j;
#pragma omp parallel for reduction(+ : x[ : columns]) firstprivate(a, v1, v2)
  for (Index i = 0; i < size.i; ++i) {
    double* row = a + i * columns;
    double* sums = x;
    const double first = u1[i], second = u2[i], factor = beta * y[i];
#pragma omp simd
    for (Index j = 0; j < columns; ++j) {
      row[j] += first * v1[j] + second * v2[j];
      sums[j] += factor * row[j];
    }
  }
  add_row(x, 1, z, columns);
#pragma omp parallel for
  for (Index i = 0; i < size.i; ++i) w[i] += alpha * dot_rows(a + i * columns, x, columns);
}

inline void jacobi_2d(Sizes size, double* a, double* b, int steps) {
  for (int sweep = 0; sweep < 2 * steps; ++sweep, std::swap(a, b)) {
    const Matrix x{a, size.j}, to{b, size.j};
#pragma omp parallel for firstprivate(size, x, to)
    for (Index i = 1; i < size.i - 1; ++i) {
#pragma omp simd
      for (Index j = 1; j < size.j - 1; ++j)
        to(i, j) = 0.2 * (x(i, j) + x(i, j - 1) + x(i, j + 1) + x(i + 1, j) + x(i - 1, j));
    }
  }
}

inline void fdtd_2d(Sizes size, double* hz_cells, double* ex_cells, double* ey_cells, int steps) {
  const Matrix hz{hz_cells, size.j}, ex{ex_cells, size.j}, ey{ey_cells, size.j};
  for (int step = 0; step < steps; ++step) {
    std::fill_n(ey_cells, size.j, step);
#pragma omp parallel for firstprivate(size, hz, ey)
    for (Index i = 1; i < size.i; ++i) {
#pragma omp simd
      for (Index j = 0; j < size.j; ++j) ey(i, j) -= 0.5 * (hz(i, j) - hz(i - 1, j));
    }
#pragma omp parallel for firstprivate(size, hz, ex)
    for (Index i = 0; i < size.i; ++i) {
#pragma omp simd
      for (Index j = 1; j < size.j; ++j) ex(i, j) -= 0.5 * (hz(i, j) - hz(i, j - 1));
    }
#pragma omp parallel for firstprivate(size, hz, ex, ey)
    for (Index i = 0; i < size.i - 1; ++i) {
#pragma omp simd
      for (Index j = 0; j < size.j - 1; ++j) hz(i, j) -= 0.7 * (ex(i, j + 1) - ex(i, j) + ey(i + 1, j) - ey(i, j));
    }
  }
}

inline void heat_3d(Sizes size, double* a, double* b, int steps) {
  const Index row = size.k, plane = row * size.j;
  for (int sweep = 0; sweep < 2 * steps; ++sweep, std::swap(a, b)) {
#pragma omp parallel for firstprivate(size, a, b, row, plane)
    for (Index i = 1; i < size.i - 1; ++i) {
      for (Index j = 1; j < size.j - 1; ++j) {
        const double* x = a + i * plane + j * row;
        double* to = b + i * plane + j * row;
#pragma omp simd
        for (Index k = 1; k < row - 1; ++k)
          to[k] = 0.125 * (x[k + plane] - 2.0 * x[k] + x[k - plane]) + 0.125 * (x[k + row] - 2.0 * x[k] + x[k - row]) +
                  0.125 * (x[k + 1] - 2.0 * x[k] + x[k - 1]) + x[k];
      }
    }
  }
}

// Solves one tridiagonal system of `adi`. `to` and `from` take the system's number, and then the place in it.
inline void solve_line(Index n, Index i, auto to, auto from, double* __restrict p, double* __restrict q, double along,
                       double across) {
  to(i, 0) = 1, p[0] = 0, q[0] = 1;
  for (Index j = 1; j < n - 1; ++j) {
    const double pivot = along * p[j - 1] + (1 - 2 * along);
    p[j] = -along / pivot;
    q[j] =
        (-across * from(i - 1, j) + (1 + 2 * across) * from(i, j) - across * from(i + 1, j) - along * q[j - 1]) / pivot;
  }
  double next = to(i, n - 1) = 1;
  for (Index j = n - 2; j >= 1; --j) to(i, j) = next = p[j] * next + q[j];
}

inline void adi(Sizes size, double* u_cells, double* v_cells, double* p, double* q, int steps) {
  const Index n = size.i;
  const Matrix u{u_cells, n}, v{v_cells, n};
  const auto by_columns = [](Matrix x) { return [x](Index i, Index j) -> double& { return x(j, i); }; };
  const double rate = static_cast<double>(n * n) / steps;
  for (int step = 0; step < steps; ++step) {
#pragma omp parallel for
    for (Index i = 1; i < n - 1; ++i)
      solve_line(n, i, by_columns(v), by_columns(u), p + i * n, q + i * n, -rate, -rate / 2);
#pragma omp parallel for
    for (Index i = 1; i < n - 1; ++i) solve_line(n, i, u, v, p + i * n, q + i * n, -rate / 2, -rate);
  }
}

inline void lu(Sizes size, double* cells) {
  const Index n = size.i;
  const Matrix a{cells, n};
  for (Index k = 0; k < n; ++k) {
#pragma omp parallel for firstprivate(n, a, k)
    for (Index i = k + 1; i < n; ++i) {
      a(i, k) /= a(k, k);
      add_row(&a(i, k + 1), -a(i, k), &a(k, k + 1), n - k - 1);
    }
  }
}

inline void floyd_warshall(Sizes size, double* cells) {
  const Index n = size.i;
  const Matrix path{cells, n};
  for (Index k = 0; k < n; ++k) {
#pragma omp parallel for firstprivate(n, path, k)
    for (Index i = 0; i < n; ++i) {
      if (i == k) continue;
      const double first = path(i, k);
#pragma omp simd
      for (Index j = 0; j < n; ++j) {
        const double via = first + path(k, j), old = path(i, j);
        path(i, j) = via < old ? via : old;
      }
    }
  }
}

}  // namespace peer
