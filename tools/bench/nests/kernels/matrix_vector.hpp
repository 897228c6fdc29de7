// PolyBench's kernels that pass more than once over one large matrix.
#pragma once

#include "axes.hpp"
#include "factors.hpp"

namespace nests {

// y = a' a x.
[[device]] inline void atax(vcc::Context& context, Out<J> y, In<I, J> a, In<J> x) {
  auto scratch = context.alloc<double, m<I>>(I(a.extent(I)));
  const auto ax = scratch.view();
  parallel_for(a.extent(I), [&](Index i) { ax(i) = reduce_sum(a.extent(J), [&](Index j) { return a(i, j) * x(j); }); });
  parallel_for(a.extent(J), [&](Index j) { y(j) = reduce_sum(a.extent(I), [&](Index i) { return a(i, j) * ax(i); }); });
}

[[device]] inline void bicg(Out<J> s, Out<I> q, In<I, J> a, In<J> p, In<I> r) {
  parallel_for(a.extent(I), [&](Index i) { q(i) = reduce_sum(a.extent(J), [&](Index j) { return a(i, j) * p(j); }); });
  parallel_for(a.extent(J), [&](Index j) { s(j) = reduce_sum(a.extent(I), [&](Index i) { return r(i) * a(i, j); }); });
}

[[device]] inline void mvt(Out<I> x1, Out<J> x2, In<I, J> a, In<J> y1, In<I> y2) {
  parallel_for(a.extent(I),
               [&](Index i) { x1(i) += reduce_sum(a.extent(J), [&](Index j) { return a(i, j) * y1(j); }); });
  parallel_for(a.extent(J),
               [&](Index j) { x2(j) += reduce_sum(a.extent(I), [&](Index i) { return a(i, j) * y2(i); }); });
}

[[device]] inline void gemver(Out<I> w, Out<J> x, Out<I, J> a, In<I> u1, In<J> v1, In<I> u2, In<J> v2, In<I> y,
                              In<J> z) {
  parallel_for(a.extent(I), a.extent(J), [&](Index i, Index j) { a(i, j) += u1(i) * v1(j) + u2(i) * v2(j); });
  parallel_for(a.extent(J), [&](Index j) {
    x(j) += beta * reduce_sum(a.extent(I), [&](Index i) { return a(i, j) * y(i); }) + z(j);
  });
  parallel_for(a.extent(I),
               [&](Index i) { w(i) += alpha * reduce_sum(a.extent(J), [&](Index j) { return a(i, j) * x(j); }); });
}

}  // namespace nests
