// Kernels for the CUDA driver to load and queue.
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

[[device]] inline void add_amount(View<int, m<N>> x, int amount) {
  vcc::require(amount >= 0, "the amount is negative");
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) = (x(i) + amount) % 1000; });
}

[[device]] inline void halve_even(View<int, m<N>> x) {
  vcc::parallel_for(x.extent(N), [&](Index i) { vcc::require(x(i) % 2 == 0, "a cell is odd"); });
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) /= 2; });
}

[[device]] inline void mark_if_compiled(View<int, m<N>> x) {
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) = vcc::detail::compiling_kernels ? 1 : 0; });
}

// These have only control code.
[[device]] inline void running_sum(View<int, m<N>> x) {
  for (Index i = 1; i < x.extent(N); ++i) x(i) += x(i - 1);
}

[[device]] inline int read_at(View<const int, m<N>> x, Index index) { return x(index); }

}  // namespace queued
