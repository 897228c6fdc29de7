// The kernels of the tests of several chips.
#pragma once

#include "harness/tensors.hpp"

namespace chips {

inline constexpr vcc::Axis<"Part"> Part;
inline constexpr vcc::Axis<"Row", 8> Row8;

[[device]] inline void number(View<int, m<Row, Col>> x) {
  vcc::parallel_for(x.extent(Row), x.extent(Col), [&](Index r, Index c) {
    x(r, c) = static_cast<int>((x.origin(Row) + r) * 100 + x.origin(Col) + c);
  });
}

// The part keeps its own mapping, so Row has one size in both.
[[device]] inline void take_own(View<int, m<Row % 4>> part, View<const int, m<Row>> whole) {
  vcc::parallel_for(part.extent(Row), [&](Index r) { part(r) = whole(part.origin(Row) + r); });
}

[[device]] inline void add(View<int, m<N>> x, View<const int, m<N>> y) {
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) += y(i); });
}

[[device]] inline void set(View<int, m<N>> x, int value) {
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) = value; });
}

[[device]] inline int total(View<const int, m<N>> x) {
  return vcc::reduce_sum(x.extent(N), [&](Index i) { return x(i); });
}

[[device]] inline void sum_columns(View<const int, m<Row, Col>> x, View<int, m<Col>> sums) {
  vcc::parallel_for(x.extent(Col),
                    [&](Index c) { sums(c) = vcc::reduce_sum(x.extent(Row), [&](Index r) { return x(r, c); }); });
}

[[device]] inline std::array<Index, 2> where(vcc::Context& ctx) { return {ctx.chip(), ctx.chips()}; }

[[device]] inline Index count_chips(vcc::Context& ctx) { return ctx.chips(); }

[[device]] inline void stamp(vcc::Context& ctx, View<int, m<N>> x, int weight) {
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) = static_cast<int>(i + ctx.chip() * weight); });
}

[[device]] inline void fail_on(vcc::Context& ctx, Index chip) { vcc::require(ctx.chip() != chip, "the chosen one"); }

[[device]] inline HbmTensor<int, m<Col, Row>> transposed(vcc::Context& ctx, View<const int, m<Row, Col>> x) {
  auto result = ctx.alloc<int, m<Col, Row>>(Row(x.extent(Row)), Col(x.extent(Col)));
  const auto y = result.view();
  vcc::parallel_for(x.extent(Row), x.extent(Col), [&](Index r, Index c) { y(c, r) = x(r, c); });
  return result;
}

[[device]] inline HbmTensor<int, m<Col>> column_sums(vcc::Context& ctx, View<const int, m<Row, Col>> x) {
  auto sums = ctx.alloc<int, m<Col>>(Col(x.extent(Col)));
  sum_columns(x, sums);
  return sums;
}

[[device]] inline HbmTensor<int, m<Row, Col>> outer(vcc::Context& ctx, View<const int, m<Row>> x,
                                                    View<const int, m<Col>> y) {
  return ctx.alloc<int, m<Row, Col>>(Row(x.extent(Row)), Col(y.extent(Col)));
}

struct Tally {
  char mark;
  std::int64_t count;
};

[[device]] inline Tally add_up(View<const Tally, m<N>> x, std::span<const int> weight) {
  Tally total{'t', 0};
  for (Index i = 0; i < x.extent(N); ++i) total.count += x(i).count * weight[0];
  return total;
}

using Halves = HbmTensor<int, m<Row8 % 4>, m<Row8 / 4>>;

[[device]] inline Halves plus_origin(vcc::Context& ctx, const Halves& x) {
  auto result = ctx.alloc<int, m<Row8 % 4>, m<Row8 / 4>>();
  const View<const int, m<Row>> from = x;
  const auto to = result.view();
  vcc::parallel_for(from.extent(Row), [&](Index r) { to(r) = from(r) + 100 * static_cast<int>(to.origin(Row8)); });
  return result;
}

}  // namespace chips
