// Loads of cells that are not adjacent, which a compiler may make from wider loads and shuffles.
#include <cstdint>
#include <utility>

#include "harness/tensors.hpp"

namespace strided {

template <class T>
std::vector<T> noise(Index count) {
  return tabulate<T>(count, [](Index i) { return i % 1009 * (i % 13 + 7) % 251; });
}

template <class T, Index Step>
[[device]] void mix_fields(View<const T, m<N>> x, View<T, m<Row>> y) {
  vcc::parallel_for(y.extent(Row), [&](Index i) { y(i) = static_cast<T>(x(Step * i) + 2 * x(Step * i + Step - 1)); });
}

template <class T, Index Step>
void check_fields() {
  vcc::Context ctx;
  for (const Index count : {1, 64, 131, 1031}) {
    INFO(count, " groups of ", Step);
    const auto x = noise<T>(count * Step);
    auto y = ctx.alloc<T, m<Row>>(Row(count));
    launch<mix_fields<T, Step>>(upload(ctx, x), y);
    CHECK(cells(y) == tabulate<T>(count, [&](Index i) { return x[Step * i] + 2 * x[Step * i + Step - 1]; }));
  }
}

TEST_CASE_TEMPLATE("interleaved fields reach the right lanes", T, std::uint8_t, std::int16_t, float, double) {
  check_fields<T, 2>();
  check_fields<T, 3>();
  check_fields<T, 4>();
}

template <class From, class To>
[[device]] void transpose(View<const From, m<Row, Col>> x, View<To, m<Col, Row>> y) {
  vcc::parallel_for(x.extent(Row), x.extent(Col), [&](Index r, Index c) { y(c, r) = static_cast<To>(x(r, c)); });
}

template <class From, class To>
void check_transpose(Index rows, Index columns) {
  INFO(rows, " x ", columns);
  vcc::Context ctx;
  const auto x = noise<From>(rows * columns);
  auto y = ctx.alloc<To, m<Col, Row>>(Col(columns), Row(rows));
  launch<transpose<From, To>>(HostTensor<From, m<Row, Col>>::from_vector(x, Row(rows), Col(columns)).to_hbm(ctx), y);
  const bool right =
      cells(y) == tabulate<To>(rows * columns, [&](Index i) { return x[i % rows * columns + i / rows]; });
  CHECK(right);
}

constexpr std::pair<Index, Index> shapes[] = {{1, 1}, {3, 131}, {131, 3}, {16, 16}, {64, 32}, {83, 37}, {347, 259}};

TEST_CASE_TEMPLATE("a transpose moves every cell", T, std::uint8_t, std::int16_t, float, double) {
  for (const auto& [rows, columns] : shapes) {
    check_transpose<T, T>(rows, columns);
    check_transpose<std::uint8_t, T>(rows, columns);
  }
}

TEST_CASE("a transpose too large for the cache moves every cell") { check_transpose<std::uint8_t, double>(1448, 1451); }

[[device]] void add_turned(View<const int, m<N, Col, Row>> x, View<const int, m<N>> scale,
                           View<int, m<N, Row, Col>> y) {
  const Index columns = y.extent(Col);
  vcc::parallel_for(y.extent(N), y.extent(Row), columns, [&](Index n, Index r, Index c) {
    if (scale(n) != 1) y(n, r, c) += scale(n) * x(n, columns - 1 - c, r);
  });
}

TEST_CASE("a transposed operand may be reversed, conditional and one of a batch") {
  vcc::Context ctx;
  constexpr Index batch = 3;
  for (const auto& shape : shapes) {
    const Index rows = shape.first;
    const Index columns = shape.second;
    INFO(rows, " x ", columns);
    const Ints x = noise<int>(batch * rows * columns);
    auto y = HostTensor<int, m<N, Row, Col>>::from_vector(x, N(batch), Row(rows), Col(columns)).to_hbm(ctx);
    launch<add_turned>(HostTensor<int, m<N, Col, Row>>::from_vector(x, N(batch), Col(columns), Row(rows)).to_hbm(ctx),
                       upload(ctx, Ints{2, 1, 3}), y);
    CHECK(cells(y) == tabulate<int>(std::ssize(x), [&](Index i) {
            const Index n = i / columns / rows;
            return x[i] + Ints{2, 0, 3}[n] * x[(n * columns + columns - 1 - i % columns) * rows + i / columns % rows];
          }));
  }
}

}  // namespace strided
