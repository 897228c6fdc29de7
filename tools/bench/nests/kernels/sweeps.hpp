// PolyBench's stencils and solvers: a serial loop around parallel sweeps.
#pragma once

#include "axes.hpp"

namespace nests {

[[device]] inline void jacobi_2d(Out<I, J> a, Out<I, J> b, int steps) {
  const auto sweep = [](Out<I, J> to, Out<I, J> x) {
    parallel_for(x.extent(I) - 2, x.extent(J) - 2, [&](Index i, Index j) {
      ++i, ++j;
      to(i, j) = 0.2 * (x(i, j) + x(i, j - 1) + x(i, j + 1) + x(i + 1, j) + x(i - 1, j));
    });
  };
  for (int step = 0; step < steps; ++step) {
    sweep(b, a);
    sweep(a, b);
  }
}

[[device]] inline void fdtd_2d(Out<I, J> hz, Out<I, J> ex, Out<I, J> ey, int steps) {
  const Index rows = hz.extent(I);
  const Index columns = hz.extent(J);
  for (int step = 0; step < steps; ++step) {
    parallel_for(columns, [&](Index j) { ey(0, j) = step; });
    parallel_for(rows - 1, columns, [&](Index i, Index j) { ey(i + 1, j) -= 0.5 * (hz(i + 1, j) - hz(i, j)); });
    parallel_for(rows, columns - 1, [&](Index i, Index j) { ex(i, j + 1) -= 0.5 * (hz(i, j + 1) - hz(i, j)); });
    parallel_for(rows - 1, columns - 1,
                 [&](Index i, Index j) { hz(i, j) -= 0.7 * (ex(i, j + 1) - ex(i, j) + ey(i + 1, j) - ey(i, j)); });
  }
}

[[device]] inline void heat_3d(Out<I, J, K> a, Out<I, J, K> b, int steps) {
  const auto sweep = [](Out<I, J, K> to, Out<I, J, K> x) {
    parallel_for(x.extent(I) - 2, x.extent(J) - 2, x.extent(K) - 2, [&](Index i, Index j, Index k) {
      ++i, ++j, ++k;
      to(i, j, k) = 0.125 * (x(i + 1, j, k) - 2.0 * x(i, j, k) + x(i - 1, j, k)) +
                    0.125 * (x(i, j + 1, k) - 2.0 * x(i, j, k) + x(i, j - 1, k)) +
                    0.125 * (x(i, j, k + 1) - 2.0 * x(i, j, k) + x(i, j, k - 1)) + x(i, j, k);
    });
  };
  for (int step = 0; step < steps; ++step) {
    sweep(b, a);
    sweep(a, b);
  }
}

// Alternating directions: a tridiagonal system down each column, with the diagonals a, b and c, and then one along each
// row, with d, e and f.
[[device]] inline void adi(Out<I, J> u, Out<I, J> v, Out<I, J> p, Out<I, J> q, int steps) {
  const Index n = u.extent(I);
  const double rate = static_cast<double>(n) * static_cast<double>(n) / steps;
  const double a = -rate, b = 1 + 2 * rate, c = a;
  const double d = -rate / 2, e = 1 + rate, f = d;
  for (int step = 0; step < steps; ++step) {
    parallel_for(n - 2, [&](Index i) {
      ++i;
      v(0, i) = 1, p(i, 0) = 0, q(i, 0) = 1;
      for (Index j = 1; j < n - 1; ++j) {
        p(i, j) = -c / (a * p(i, j - 1) + b);
        q(i, j) =
            (-d * u(j, i - 1) + (1 + 2 * d) * u(j, i) - f * u(j, i + 1) - a * q(i, j - 1)) / (a * p(i, j - 1) + b);
      }
      v(n - 1, i) = 1;
      for (Index j = n - 2; j >= 1; --j) v(j, i) = p(i, j) * v(j + 1, i) + q(i, j);
    });
    parallel_for(n - 2, [&](Index i) {
      ++i;
      u(i, 0) = 1, p(i, 0) = 0, q(i, 0) = 1;
      for (Index j = 1; j < n - 1; ++j) {
        p(i, j) = -f / (d * p(i, j - 1) + e);
        q(i, j) =
            (-a * v(i - 1, j) + (1 + 2 * a) * v(i, j) - c * v(i + 1, j) - d * q(i, j - 1)) / (d * p(i, j - 1) + e);
      }
      u(i, n - 1) = 1;
      for (Index j = n - 2; j >= 1; --j) u(i, j) = p(i, j) * u(i, j + 1) + q(i, j);
    });
  }
}

// Right-looking, since PolyBench's order has no outer parallel loop.
[[device]] inline void lu(Out<I, J> a) {
  const Index n = a.extent(I);
  for (Index k = 0; k < n; ++k) {
    parallel_for(n - k - 1, [&](Index i) {
      const double factor = a(k + 1 + i, k) /= a(k, k);
      parallel_for(n - k - 1, [&](Index j) { a(k + 1 + i, k + 1 + j) -= factor * a(k, k + 1 + j); });
    });
  }
}

// Row k and column k never improve, so the test keeps this free of races.
[[device]] inline void floyd_warshall(Out<I, J> path) {
  for (Index k = 0; k < path.extent(I); ++k) {
    parallel_for(path.extent(I), path.extent(J), [&](Index i, Index j) {
      if (const double via = path(i, k) + path(k, j); via < path(i, j)) path(i, j) = via;
    });
  }
}

}  // namespace nests
