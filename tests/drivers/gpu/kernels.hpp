// Kernels for the CUDA driver to load and queue. They are built for cuda alone.
#pragma once

#include "harness/tensors.hpp"

namespace queued {

[[device]] inline void twice_over(View<int, m<N>> x) {
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) += 1; });
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) *= 2; });
}

[[device]] inline int total(View<const int, m<N>> x) {
  return vcc::reduce_sum(x.extent(N), [&](Index i) { return x(i); });
}

// These have only control code, which does run.
[[device]] inline void running_sum(View<int, m<N>> x) {
  for (Index i = 1; i < x.extent(N); ++i) x(i) += x(i - 1);
}

[[device]] inline int read_at(View<const int, m<N>> x, Index index) { return x(index); }

}  // namespace queued
