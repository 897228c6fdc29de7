// Loops whose addresses divide their index, as those of tiled layouts do.
#include <cstdint>

#include "harness/tensors.hpp"

namespace stretches {

using Input = View<const int, m<Row>>;
using Output = View<int, m<N>>;

constexpr Index table_cells = 4096;

// Each gives a cell of the table for 0 <= k < 1000 and -100 < shift < 100.
template <int Which>
Index place(Index k, Index shift) {
  using U = std::uint64_t;
  const auto tiled = [](auto i, int side) {
    return static_cast<Index>(i / side) * (side + 3) + static_cast<Index>(i % side);
  };
  if constexpr (Which == 0) return tiled(static_cast<U>(k + shift + 100), 32);
  if constexpr (Which == 1) return 200 + tiled(k + shift, 24);
  if constexpr (Which == 2) return 200 + tiled(static_cast<int>(1000 - k + shift), 16);
  if constexpr (Which == 3) return tiled(static_cast<U>(3 * k + shift + 100), 100);
  if constexpr (Which == 4) return tiled(static_cast<U>(k), 32) + tiled(static_cast<U>(k + 1), 20);
  if constexpr (Which == 5) return static_cast<Index>(static_cast<U>(k + shift) % 48);
  if constexpr (Which == 6) return tiled(static_cast<std::uint8_t>(k + shift), 40);
  if constexpr (Which == 7) return ((k + shift) & 0x1e0) * 2 + ((k + shift) & 31);
  return 0;
}

template <int Which>
[[device]] int look_up(Input table, Index count, Index shift, Output in_lanes, Output in_order) {
  vcc::parallel_for(count, [&](Index k) { in_lanes(k) = table(place<Which>(k, shift)); });
  for (Index k = count - 1; k >= 3; --k) in_order(k) = table(place<Which>(k, shift));
  return vcc::reduce_sum(count, [&](Index k) { return table(place<Which>(k, shift)); });
}

TEST_CASE_TEMPLATE("a quotient or a remainder is right across edges, signs and wrapping", Which,
                   std::integral_constant<int, 0>, std::integral_constant<int, 1>, std::integral_constant<int, 2>,
                   std::integral_constant<int, 3>, std::integral_constant<int, 4>, std::integral_constant<int, 5>,
                   std::integral_constant<int, 6>, std::integral_constant<int, 7>) {
  vcc::Context ctx;
  const auto table = upload(ctx, counting<int>(table_cells));
  for (const Index count : {0, 1, 31, 32, 33, 97, 1000}) {
    for (const Index shift : {-99, -48, -1, 0, 1, 7, 64}) {
      CAPTURE(count);
      CAPTURE(shift);
      auto in_lanes = upload(ctx, Ints(1001, -1));
      auto in_order = upload(ctx, Ints(1001, -1));
      const int sum = launch<look_up<Which::value>>(table.rename(N, Row), count, shift, in_lanes, in_order).get();
      const auto from = [&](Index first) {
        return tabulate<int>(1001,
                             [&](Index k) { return k >= first && k < count ? place<Which::value>(k, shift) : -1; });
      };
      CHECK(cells(in_lanes) == from(0));
      CHECK(cells(in_order) == from(3));
      Index expected = 0;
      for (Index k = 0; k < count; ++k) expected += place<Which::value>(k, shift);
      CHECK(sum == expected);
    }
  }
}

// The loops of neighbouring lanes end at different times.
[[device]] void prefix_sums(Input table, int forbidden, Output sums) {
  vcc::parallel_for(sums.extent(N), [&](Index i) {
    int sum = 0;
    for (Index k = 5; k < i; ++k) {
      const int value = table(k / 24 * 30 + k % 24);
      vcc::require(value != forbidden, "forbidden");
      sum += value;
    }
    sums(i) = sum;
  });
}

TEST_CASE("a split loop keeps its own count in each lane, and its way out") {
  vcc::Context ctx;
  const auto table = upload(ctx, counting<int>(table_cells));
  auto sums = ctx.alloc<int, m<N>>(N(150));
  launch<prefix_sums>(table.rename(N, Row), 24, sums).get();
  const Ints expected = tabulate<int>(150, [&](Index i) {
    Index sum = 0;
    for (Index k = 5; k < i; ++k) sum += k / 24 * 30 + k % 24;
    return sum;
  });
  CHECK(cells(sums) == expected);
  CHECK(error_of([&] { launch<prefix_sums>(table.rename(N, Row), 97, sums).get(); }) == Mentions{"forbidden"});
}

// Tiled layouts. The sizes leave a ragged last tile.

using vcc::pad;

inline constexpr vcc::Axis<"I", 70> I;
inline constexpr vcc::Axis<"J", 100> J;
inline constexpr vcc::Axis<"K", 83> K;

template <auto A, auto B, Index Side, Index Rows = (A.size + Side - 1) / Side * Side,
          Index Columns = (B.size + Side - 1) / Side * Side>
using Tiled = m<pad(A, Rows) / Side, pad(B, Columns) / Side, pad(A, Rows) % Side, pad(B, Columns) % Side>;

// Cell (a, b) holds value(a, b).
int value(Index a, Index b) { return static_cast<int>((7 * a + 3 * b) % 11); }

template <class Layout, auto A, auto B>
auto matrix(vcc::Context& ctx) {
  const Ints values = tabulate<int>(A.size * B.size, [](Index cell) { return value(cell / B.size, cell % B.size); });
  return HostTensor<int, m<A, B>>::from_vector(values).template to_hbm<Layout>(ctx);
}

template <class F>
Ints by_cell(F f) {
  return tabulate<int>(I.size * J.size, [&](Index cell) { return f(cell / J.size, cell % J.size); });
}

template <class From, class To>
[[device]] void differences(View<const int, From> x, View<int, To> y) {
  vcc::parallel_for(x.extent(I), x.extent(J), [&](Index i, Index j) {
    y(i, j) = x(i, j) * static_cast<int>(j) - (i > 0 && j > 0 ? x(i - 1, j - 1) : 0);
  });
}

TEST_CASE_TEMPLATE("a stencil crosses tiles, and stores under another layout", Layouts,
                   std::pair<Tiled<I, J, 32>, Tiled<I, J, 32>>, std::pair<Tiled<I, J, 24>, Tiled<I, J, 16>>,
                   std::pair<Tiled<I, J, 32>, m<I, J>>) {
  using From = typename Layouts::first_type;
  using To = typename Layouts::second_type;
  vcc::Context ctx;
  auto y = ctx.alloc<int, To>();
  launch<differences<From, To>>(matrix<From, I, J>(ctx), y);
  CHECK(y.template to_host<m<I, J>>().get().to_vector() ==
        by_cell([](Index i, Index j) { return value(i, j) * j - (i > 0 && j > 0 ? value(i - 1, j - 1) : 0); }));
}

[[device]] void transpose(View<const int, Tiled<J, I, 32>> x, View<int, Tiled<I, J, 32>> y) {
  vcc::parallel_for(y.extent(I), y.extent(J), [&](Index i, Index j) { y(i, j) = x(j, i); });
}

TEST_CASE("a transpose goes from tile to tile") {
  vcc::Context ctx;
  auto y = ctx.alloc<int, Tiled<I, J, 32>>();
  launch<transpose>(matrix<Tiled<J, I, 32>, J, I>(ctx), y);
  CHECK(y.to_host<m<I, J>>().get().to_vector() == by_cell([](Index i, Index j) { return value(j, i); }));
}

[[device]] void row_sums(View<const int, Tiled<I, J, 24>> x, View<int, m<I>> sums) {
  vcc::parallel_for(x.extent(I),
                    [&](Index i) { sums(i) = vcc::reduce_sum(x.extent(J), [&](Index j) { return x(i, j); }); });
}

TEST_CASE("a reduction adds every tile of a row, and no padding") {
  vcc::Context ctx;
  auto sums = ctx.alloc<int, m<I>>();
  launch<row_sums>(matrix<Tiled<I, J, 24>, I, J>(ctx), sums);
  const Ints expected = tabulate<int>(I.size, [](Index i) {
    int sum = 0;
    for (Index j = 0; j < J.size; ++j) sum += value(i, j);
    return sum;
  });
  CHECK(cells(sums) == expected);
}

template <class A, class B, class C>
[[device]] void product(View<const int, A> a, View<const int, B> b, View<int, C> c) {
  vcc::parallel_for(c.extent(I), c.extent(J), [&](Index i, Index j) {
    int sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}

TEST_CASE_TEMPLATE("a product's inner loop crosses tiles", Layouts,
                   std::tuple<Tiled<I, K, 32>, Tiled<K, J, 32>, Tiled<I, J, 32>>,
                   std::tuple<Tiled<I, K, 12>, Tiled<K, J, 40>, m<I, J>>,
                   std::tuple<Tiled<I, K, 16>, m<K, J>, m<I, J>>) {
  using A = std::tuple_element_t<0, Layouts>;
  using B = std::tuple_element_t<1, Layouts>;
  using C = std::tuple_element_t<2, Layouts>;
  vcc::Context ctx;
  auto c = ctx.alloc<int, C>();
  launch<product<A, B, C>>(matrix<A, I, K>(ctx), matrix<B, K, J>(ctx), c);
  const Ints expected = by_cell([](Index i, Index j) {
    int sum = 0;
    for (Index k = 0; k < K.size; ++k) sum += value(i, k) * value(k, j);
    return sum;
  });
  CHECK(c.template to_host<m<I, J>>().get().to_vector() == expected);
}

}  // namespace stretches
