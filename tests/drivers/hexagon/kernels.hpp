// Kernels that misbehave. They are built for hexagon alone.
#pragma once

#include "harness/tensors.hpp"

namespace wild {

// From a context's first tensor, in cells. The page there is not mapped.
inline constexpr Index before_the_memory = -2048;

[[device]] inline int read_at(View<const int, m<N>> values, Index index) { return values(index); }
[[device]] inline int divide(vcc::Context&, int a, int b) { return a / b; }

[[device]] inline void fault_on_a_core(View<int, m<N>> values, Index count) {
  vcc::parallel_for(count, [&](Index i) { values(i == count - 1 ? before_the_memory : i % 4096) = 1; });
}

[[device]] inline void hang(View<int, m<N>> values) {
  while (*static_cast<volatile int*>(&values(0)) == 0) {
  }
}

[[device]] inline int take_scratch(vcc::Context& ctx, Index cells) {
  auto scratch = ctx.alloc<int, m<N>>(N(cells));
  vcc::parallel_for(cells, [&](Index i) { scratch.view()(i) = 3; });
  return scratch.view()(cells / 2);
}

}  // namespace wild
