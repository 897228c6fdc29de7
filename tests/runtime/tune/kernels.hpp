#pragma once

#include "harness/tensors.hpp"

namespace tuned {

using In = View<const int, m<N>>;
using Out = View<int, m<N>>;

[[device]] inline void accumulate(In x, Out y) {
  vcc::parallel_for(x.extent(N), [&](Index i) { y(i) += x(i); });
}

[[device]] inline void look_up(In index, In table, Out y) {
  vcc::parallel_for(y.extent(N), [&](Index i) { y(i) = table(index(i)); });
}

[[device]] inline void set_to_three(Out y) {
  vcc::parallel_for(y.extent(N), [&](Index i) { y(i) = 3; });
}

[[device]] inline int total(In x) {
  return vcc::reduce_sum(x.extent(N), [&](Index i) { return x(i); });
}

// Leaves its odd cells as they were allocated.
[[device]] inline HbmTensor<int, m<N>> evens(vcc::Context& ctx, In x) {
  auto result = ctx.alloc<int, m<N>>(N(x.extent(N)));
  const Out y = result.view();
  vcc::parallel_for(x.extent(N) / 2, [&](Index i) { y(2 * i) = x(2 * i); });
  return result;
}

// Cell 0 is the counter.
[[device]] inline void draw_tickets(Out y) {
  vcc::parallel_for(y.extent(N) - 1, [&](Index i) { y(i + 1) = vcc::atomic_add(y(0), 1); });
}

[[device]] inline void fussy(In x) {
  vcc::parallel_for(x.extent(N), [&](Index i) { vcc::require(x(i) < 0, "a cell is not negative"); });
}

}  // namespace tuned
