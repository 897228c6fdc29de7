// PolyBench's products of matrices, on rectangles and on triangles.
#pragma once

#include "axes.hpp"
#include "factors.hpp"

namespace nests {

[[device]] inline void gemm(Out<I, J> c, In<I, K> a, In<K, J> b) {
  parallel_for(c.extent(I), c.extent(J), [&](Index i, Index j) {
    double sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = beta * c(i, j) + alpha * sum;
  });
}

[[device]] inline void gemm_lit(Out<I, J> c, In<I, K> a, In<K, J> b) {
  parallel_for(c.extent(I), [&](Index i) {
    parallel_for(c.extent(J), [&](Index j) { c(i, j) *= beta; });
    for (Index k = 0; k < a.extent(K); ++k)
      parallel_for(c.extent(J), [&](Index j) { c(i, j) += alpha * a(i, k) * b(k, j); });
  });
}

// PolyBench's 2mm: d = alpha a b c + beta d.
[[device]] inline void mm2(vcc::Context& context, Out<I, N> d, In<I, K> a, In<K, J> b, In<J, N> c) {
  auto scratch = context.alloc<double, m<I, J>>(I(a.extent(I)), J(b.extent(J)));
  const auto ab = scratch.view();
  parallel_for(a.extent(I), b.extent(J), [&](Index i, Index j) {
    double sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    ab(i, j) = alpha * sum;
  });
  parallel_for(d.extent(I), d.extent(N), [&](Index i, Index n) {
    double sum = 0;
    for (Index j = 0; j < c.extent(J); ++j) sum += ab(i, j) * c(j, n);
    d(i, n) = beta * d(i, n) + sum;
  });
}

[[device]] inline void mm2_lit(vcc::Context& context, Out<I, N> d, In<I, K> a, In<K, J> b, In<J, N> c) {
  auto scratch = context.alloc<double, m<I, J>>(I(a.extent(I)), J(b.extent(J)));
  const auto ab = scratch.view();
  parallel_for(a.extent(I), b.extent(J), [&](Index i, Index j) {
    ab(i, j) = 0;
    for (Index k = 0; k < a.extent(K); ++k) ab(i, j) += alpha * a(i, k) * b(k, j);
  });
  parallel_for(d.extent(I), d.extent(N), [&](Index i, Index n) {
    d(i, n) *= beta;
    for (Index j = 0; j < c.extent(J); ++j) d(i, n) += ab(i, j) * c(j, n);
  });
}

// The lower triangle of c = alpha a a' + beta c.
[[device]] inline void syrk(Out<I, J> c, In<I, K> a) {
  parallel_for(c.extent(I), c.extent(J), [&](Index i, Index j) {
    if (j <= i) c(i, j) = beta * c(i, j) + alpha * reduce_sum(a.extent(K), [&](Index k) { return a(i, k) * a(j, k); });
  });
}

[[device]] inline void syrk_nested(Out<I, J> c, In<I, K> a) {
  parallel_for(c.extent(I), [&](Index i) {
    parallel_for(i + 1, [&](Index j) {
      c(i, j) = beta * c(i, j) + alpha * reduce_sum(a.extent(K), [&](Index k) { return a(i, k) * a(j, k); });
    });
  });
}

[[device]] inline void syrk_lit(Out<I, J> c, In<I, K> a) {
  parallel_for(c.extent(I), [&](Index i) {
    parallel_for(i + 1, [&](Index j) { c(i, j) *= beta; });
    for (Index k = 0; k < a.extent(K); ++k) parallel_for(i + 1, [&](Index j) { c(i, j) += alpha * a(i, k) * a(j, k); });
  });
}

// b = alpha a' b, where a is lower triangular with ones on its diagonal.
[[device]] inline void trmm(vcc::Context& context, Out<I, J> b, In<K, I> a) {
  auto scratch = context.alloc<double, m<I, J>>(I(b.extent(I)), J(b.extent(J)));
  const auto old = scratch.view();
  parallel_for(b.extent(I), b.extent(J), [&](Index i, Index j) { old(i, j) = b(i, j); });
  parallel_for(b.extent(I), b.extent(J), [&](Index i, Index j) {
    double sum = old(i, j);
    for (Index k = i + 1; k < b.extent(I); ++k) sum += a(k, i) * old(k, j);
    b(i, j) = alpha * sum;
  });
}

[[device]] inline void trmm_lit(Out<I, J> b, In<K, I> a) {
  parallel_for(b.extent(J), [&](Index j) {
    for (Index i = 0; i < b.extent(I); ++i) {
      for (Index k = i + 1; k < b.extent(I); ++k) b(i, j) += a(k, i) * b(k, j);
      b(i, j) *= alpha;
    }
  });
}

// Multiplies each row of `a` by a square matrix, in place.
[[device]] inline void doitgen(vcc::Context& context, Out<I, J, K> a, In<N, K> c4) {
  auto scratch = context.alloc<double, m<I, J, K>>(I(a.extent(I)), J(a.extent(J)), K(a.extent(K)));
  const auto product = scratch.view();
  parallel_for(a.extent(I), a.extent(J), a.extent(K), [&](Index r, Index q, Index p) {
    double sum = 0;
    for (Index s = 0; s < a.extent(K); ++s) sum += a(r, q, s) * c4(s, p);
    product(r, q, p) = sum;
  });
  parallel_for(a.extent(I), a.extent(J), a.extent(K),
               [&](Index r, Index q, Index p) { a(r, q, p) = product(r, q, p); });
}

// K is at most 160.
[[device]] inline void doitgen_lit(Out<I, J, K> a, In<N, K> c4) {
  parallel_for(a.extent(I), a.extent(J), [&](Index r, Index q) {
    double sum[160];
    parallel_for(a.extent(K), [&](Index p) {
      sum[p] = 0;
      for (Index s = 0; s < a.extent(K); ++s) sum[p] += a(r, q, s) * c4(s, p);
    });
    parallel_for(a.extent(K), [&](Index p) { a(r, q, p) = sum[p]; });
  });
}

// Takes each column's mean out of it.
inline void centre(Out<K, J> data, Out<J> mean) {
  const Index samples = data.extent(K);
  parallel_for(data.extent(J), [&](Index j) {
    mean(j) = reduce_sum(samples, [&](Index k) { return data(k, j); }) / static_cast<double>(samples);
  });
  parallel_for(samples, data.extent(J), [&](Index k, Index j) { data(k, j) -= mean(j); });
}

[[device]] inline void covariance(vcc::Context& context, Out<I, J> out, Out<K, J> data) {
  const Index samples = data.extent(K);
  const Index size = data.extent(J);
  auto mean = context.alloc<double, m<J>>(J(size));
  centre(data, mean.view());
  parallel_for(size, size, [&](Index i, Index j) {
    if (j < i) return;
    double sum = 0;
    for (Index k = 0; k < samples; ++k) sum += data(k, i) * data(k, j);
    out(i, j) = sum / static_cast<double>(samples - 1);
    out(j, i) = sum / static_cast<double>(samples - 1);
  });
}

[[device]] inline void covariance_nested(vcc::Context& context, Out<I, J> out, Out<K, J> data) {
  const Index samples = data.extent(K);
  const Index size = data.extent(J);
  auto mean = context.alloc<double, m<J>>(J(size));
  centre(data, mean.view());
  parallel_for(size, [&](Index i) {
    parallel_for(size - i, [&](Index offset) {
      const double sum = reduce_sum(samples, [&](Index k) { return data(k, i) * data(k, i + offset); });
      out(i + offset, i) = out(i, i + offset) = sum / static_cast<double>(samples - 1);
    });
  });
}

// Computes both triangles, and so does twice the arithmetic.
[[device]] inline void covariance_square(vcc::Context& context, Out<I, J> out, Out<K, J> data) {
  const Index samples = data.extent(K);
  const Index size = data.extent(J);
  auto mean = context.alloc<double, m<J>>(J(size));
  centre(data, mean.view());
  parallel_for(size, size, [&](Index i, Index j) {
    double sum = 0;
    for (Index k = 0; k < samples; ++k) sum += data(k, i) * data(k, j);
    out(i, j) = sum / static_cast<double>(samples - 1);
  });
}

}  // namespace nests
