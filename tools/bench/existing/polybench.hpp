// PolyBench's loops, in order and as it has them, at its large sizes. Polly compiles this same text.
#pragma once

#include "../nests/kernels/factors.hpp"

namespace polybench {

using nests::alpha;
using nests::beta;

template <int Columns>
using Rows = double (*__restrict)[Columns];
template <int Side>
using Planes = double (*__restrict)[Side][Side];
using Cells = double* __restrict;

[[device]] inline void gemm(Rows<1100> c, Rows<1200> a, Rows<1100> b) {
  for (long i = 0; i < 1000; ++i) {
    for (long j = 0; j < 1100; ++j) c[i][j] *= beta;
    for (long k = 0; k < 1200; ++k)
      for (long j = 0; j < 1100; ++j) c[i][j] += alpha * a[i][k] * b[k][j];
  }
}

[[device]] inline void mm2(Rows<1200> d, Rows<1100> a, Rows<900> b, Rows<1200> c, Rows<900> t) {
  for (long i = 0; i < 800; ++i) {
    for (long j = 0; j < 900; ++j) {
      t[i][j] = 0;
      for (long k = 0; k < 1100; ++k) t[i][j] += alpha * a[i][k] * b[k][j];
    }
  }
  for (long i = 0; i < 800; ++i) {
    for (long j = 0; j < 1200; ++j) {
      d[i][j] *= beta;
      for (long k = 0; k < 900; ++k) d[i][j] += t[i][k] * c[k][j];
    }
  }
}

[[device]] inline void syrk(Rows<1200> c, Rows<1000> a) {
  for (long i = 0; i < 1200; ++i) {
    for (long j = 0; j < i + 1; ++j) c[i][j] *= beta;
    for (long k = 0; k < 1000; ++k)
      for (long j = 0; j < i + 1; ++j) c[i][j] += alpha * a[i][k] * a[j][k];
  }
}

[[device]] inline void trmm(Rows<1200> b, Rows<1000> a) {
  for (long i = 0; i < 1000; ++i) {
    for (long j = 0; j < 1200; ++j) {
      for (long k = i + 1; k < 1000; ++k) b[i][j] += a[k][i] * b[k][j];
      b[i][j] *= alpha;
    }
  }
}

[[device]] inline void doitgen(double (*__restrict a)[140][160], Rows<160> c4, Cells sum) {
  for (long r = 0; r < 150; ++r) {
    for (long q = 0; q < 140; ++q) {
      for (long p = 0; p < 160; ++p) {
        sum[p] = 0;
        for (long s = 0; s < 160; ++s) sum[p] += a[r][q][s] * c4[s][p];
      }
      for (long p = 0; p < 160; ++p) a[r][q][p] = sum[p];
    }
  }
}

[[device]] inline void covariance(Rows<1200> cov, Rows<1200> x, Cells mean) {
  for (long j = 0; j < 1200; ++j) {
    mean[j] = 0;
    for (long i = 0; i < 1400; ++i) mean[j] += x[i][j];
    mean[j] /= 1400;
  }
  for (long i = 0; i < 1400; ++i)
    for (long j = 0; j < 1200; ++j) x[i][j] -= mean[j];
  for (long i = 0; i < 1200; ++i) {
    for (long j = i; j < 1200; ++j) {
      cov[i][j] = 0;
      for (long k = 0; k < 1400; ++k) cov[i][j] += x[k][i] * x[k][j];
      cov[i][j] /= 1399;
      cov[j][i] = cov[i][j];
    }
  }
}

[[device]] inline void atax(Cells y, Rows<4000> a, Cells x, Cells t) {
  for (long j = 0; j < 4000; ++j) y[j] = 0;
  for (long i = 0; i < 3800; ++i) {
    t[i] = 0;
    for (long j = 0; j < 4000; ++j) t[i] += a[i][j] * x[j];
    for (long j = 0; j < 4000; ++j) y[j] += a[i][j] * t[i];
  }
}

[[device]] inline void bicg(Cells s, Cells q, Rows<4000> a, Cells p, Cells r) {
  for (long j = 0; j < 4000; ++j) s[j] = 0;
  for (long i = 0; i < 3800; ++i) {
    q[i] = 0;
    for (long j = 0; j < 4000; ++j) {
      s[j] += r[i] * a[i][j];
      q[i] += a[i][j] * p[j];
    }
  }
}

[[device]] inline void mvt(Cells x1, Cells x2, Rows<4000> a, Cells y1, Cells y2) {
  for (long i = 0; i < 4000; ++i)
    for (long j = 0; j < 4000; ++j) x1[i] += a[i][j] * y1[j];
  for (long i = 0; i < 4000; ++i)
    for (long j = 0; j < 4000; ++j) x2[i] += a[j][i] * y2[j];
}

[[device]] inline void gemver(Cells w, Cells x, Rows<4000> a, Cells u1, Cells v1, Cells u2, Cells v2, Cells y,
                              Cells z) {
  for (long i = 0; i < 4000; ++i)
    for (long j = 0; j < 4000; ++j) a[i][j] += u1[i] * v1[j] + u2[i] * v2[j];
  for (long i = 0; i < 4000; ++i)
    for (long j = 0; j < 4000; ++j) x[i] += beta * a[j][i] * y[j];
  for (long i = 0; i < 4000; ++i) x[i] += z[i];
  for (long i = 0; i < 4000; ++i)
    for (long j = 0; j < 4000; ++j) w[i] += alpha * a[i][j] * x[j];
}

[[device]] inline void jacobi_2d(Rows<1300> a, Rows<1300> b) {
  for (long t = 0; t < 40; ++t) {
    for (long i = 1; i < 1299; ++i)
      for (long j = 1; j < 1299; ++j) b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
    for (long i = 1; i < 1299; ++i)
      for (long j = 1; j < 1299; ++j) a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j] + b[i - 1][j]);
  }
}

[[device]] inline void fdtd_2d(Rows<1200> hz, Rows<1200> ex, Rows<1200> ey) {
  for (long t = 0; t < 40; ++t) {
    for (long j = 0; j < 1200; ++j) ey[0][j] = static_cast<double>(t);
    for (long i = 1; i < 1000; ++i)
      for (long j = 0; j < 1200; ++j) ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (long i = 0; i < 1000; ++i)
      for (long j = 1; j < 1200; ++j) ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (long i = 0; i < 999; ++i)
      for (long j = 0; j < 1199; ++j) hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
}

[[gnu::always_inline]] inline void heat(Planes<120> to, Planes<120> x) {
  for (long i = 1; i < 119; ++i)
    for (long j = 1; j < 119; ++j)
      for (long k = 1; k < 119; ++k)
        to[i][j][k] = 0.125 * (x[i + 1][j][k] - 2.0 * x[i][j][k] + x[i - 1][j][k]) +
                      0.125 * (x[i][j + 1][k] - 2.0 * x[i][j][k] + x[i][j - 1][k]) +
                      0.125 * (x[i][j][k + 1] - 2.0 * x[i][j][k] + x[i][j][k - 1]) + x[i][j][k];
}

[[device]] inline void heat_3d(Planes<120> a, Planes<120> b) {
  for (long t = 0; t < 30; ++t) {
    heat(b, a);
    heat(a, b);
  }
}

[[device]] inline void adi(Rows<1000> u, Rows<1000> v, Rows<1000> p, Rows<1000> q) {
  constexpr long n = 1000, steps = 10;
  constexpr double rate = 1.0 * n * n / steps, a = -rate, b = 1 + 2 * rate, c = a, d = -rate / 2, e = 1 + rate, f = d;
  for (long t = 0; t < steps; ++t) {
    for (long i = 1; i < n - 1; ++i) {
      v[0][i] = 1, p[i][0] = 0, q[i][0] = 1;
      for (long j = 1; j < n - 1; ++j) {
        p[i][j] = -c / (a * p[i][j - 1] + b);
        q[i][j] =
            (-d * u[j][i - 1] + (1 + 2 * d) * u[j][i] - f * u[j][i + 1] - a * q[i][j - 1]) / (a * p[i][j - 1] + b);
      }
      v[n - 1][i] = 1;
      for (long j = n - 2; j >= 1; --j) v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
    }
    for (long i = 1; i < n - 1; ++i) {
      u[i][0] = 1, p[i][0] = 0, q[i][0] = 1;
      for (long j = 1; j < n - 1; ++j) {
        p[i][j] = -f / (d * p[i][j - 1] + e);
        q[i][j] =
            (-a * v[i - 1][j] + (1 + 2 * a) * v[i][j] - c * v[i + 1][j] - d * q[i][j - 1]) / (d * p[i][j - 1] + e);
      }
      u[i][n - 1] = 1;
      for (long j = n - 2; j >= 1; --j) u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
    }
  }
}

[[device]] inline void lu(Rows<1200> a) {
  for (long i = 0; i < 1200; ++i) {
    for (long j = 0; j < i; ++j) {
      for (long k = 0; k < j; ++k) a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (long j = i; j < 1200; ++j)
      for (long k = 0; k < i; ++k) a[i][j] -= a[i][k] * a[k][j];
  }
}

[[device]] inline void floyd_warshall(Rows<800> p) {
  for (long k = 0; k < 800; ++k)
    for (long i = 0; i < 800; ++i)
      for (long j = 0; j < 800; ++j) p[i][j] = p[i][j] < p[i][k] + p[k][j] ? p[i][j] : p[i][k] + p[k][j];
}

}  // namespace polybench
