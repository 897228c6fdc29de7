// Loop nests whose rows share loads, which a compiler may tile and pack.
#include <algorithm>

#include "harness/tensors.hpp"

namespace tiles {

inline constexpr vcc::Axis<"K"> K;

using Left = View<const float, m<Row, K>>;
using Right = View<const float, m<K, Col>>;
using Product = View<float, m<Row, Col>>;
using Floats = std::vector<float>;

[[device]] void with_for(Left a, Right b, Product c) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    float sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}

[[device]] void with_reduce_sum(Left a, Right b, Product c) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    c(i, j) = vcc::reduce_sum(a.extent(K), [&](Index k) { return a(i, k) * b(k, j); });
  });
}

[[device]] void with_transposed(Left a, View<const float, m<Col, K>> b, Product c) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    float sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(j, k);
    c(i, j) = sum;
  });
}

[[device]] void accumulate(Left a, Right b, Product c) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    for (Index k = 0; k < a.extent(K); ++k) c(i, j) += a(i, k) * b(k, j);
  });
}

// Rows and columns run for different numbers of trips, and a part of the result is left alone.
[[device]] void triangular(Left a, Right b, Product c) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    float sum = 0;
    for (Index k = 0; k < a.extent(K); ++k)
      if (k <= i) sum += a(i, k) * b(k, j);
    if (j >= i) c(i, j) = sum;
  });
}

struct Shape {
  Index rows;
  Index depth;
  Index columns;
};

constexpr Shape shapes[] = {{1, 1, 1}, {13, 0, 131}, {0, 5, 70}, {7, 3, 15}, {6, 9, 64}, {37, 19, 83}, {271, 11, 197}};

// Small whole numbers, so that every order of summing gives the same bits.
float a_at(Index i, Index k) { return static_cast<float>((i * 7 + k * 3) % 11 - 5); }
float b_at(Index k, Index j) { return static_cast<float>((k * 5 + j * j) % 13 - 6); }

float product_at(Index i, Index j, Index depth) {
  float sum = 0;
  for (Index k = 0; k < depth; ++k) sum += a_at(i, k) * b_at(k, j);
  return sum;
}

template <class F>
Floats table(Index rows, Index columns, F f) {
  return tabulate<float>(rows * columns, [&](Index cell) { return f(cell / columns, cell % columns); });
}

// `expected` gives a cell of c, which starts as all ones.
template <auto Kernel, class RightMapping = m<K, Col>, class Expected>
void check_product(Expected expected) {
  vcc::Context ctx;
  for (const Shape& shape : shapes) {
    CAPTURE(shape.rows);
    const auto row = Row(shape.rows);
    const auto depth = K(shape.depth);
    const auto column = Col(shape.columns);
    auto a = HostTensor<float, m<Row, K>>::from_vector(table(shape.rows, shape.depth, a_at), row, depth).to_hbm(ctx);
    auto b = HostTensor<float, m<K, Col>>::from_vector(table(shape.depth, shape.columns, b_at), depth, column)
                 .template to_hbm<RightMapping>(ctx);
    auto c = ctx.alloc<float, m<Row, Col>>(row, column);
    ctx.fill(c.view(), 1.0F);
    launch<Kernel>(a, b, c);
    CHECK(cells(c) == table(shape.rows, shape.columns, [&](Index i, Index j) { return expected(i, j, shape.depth); }));
  }
}

TEST_CASE("a matrix product is right when written with a plain for") { check_product<with_for>(product_at); }
TEST_CASE("a matrix product is right when written with reduce_sum") { check_product<with_reduce_sum>(product_at); }
TEST_CASE("a matrix product is right when b is transposed") { check_product<with_transposed, m<Col, K>>(product_at); }

TEST_CASE("a matrix product is right when it adds into its result") {
  check_product<accumulate>([](Index i, Index j, Index depth) { return 1 + product_at(i, j, depth); });
}

TEST_CASE("the rows of a matrix product may take different branches") {
  check_product<triangular>(
      [](Index i, Index j, Index depth) { return j >= i ? product_at(i, j, std::min(depth, i + 1)) : 1; });
}

TEST_CASE("a matrix product may read and write interleaved blocks of one tensor") {
  vcc::Context ctx;
  constexpr Index n = 83;
  const auto start = [](Index i, Index j) { return j < n ? a_at(i, j) : j < 2 * n ? b_at(i, j - n) : 1; };
  auto all = HostTensor<float, m<Row, Col>>::from_vector(table(n, 3 * n, start), Row(n), Col(3 * n)).to_hbm(ctx);
  launch<accumulate>(all.slice(Col, 0, n).rename(Col, K), all.slice(Col, n, n).rename(Row, K),
                     all.slice(Col, 2 * n, n));
  CHECK(cells(all) ==
        table(n, 3 * n, [&](Index i, Index j) { return start(i, j) + (j < 2 * n ? 0 : product_at(i, j - 2 * n, n)); }));
}

TEST_CASE("an iteration of a matrix product reads what it wrote itself through another argument") {
  vcc::Context ctx;
  constexpr Index depth = 5;
  constexpr Index columns = 131;
  auto a = HostTensor<float, m<Row, K>>::from_vector(table(1, depth, a_at), Row(1), K(depth)).to_hbm(ctx);
  Floats expected = table(depth, columns, b_at);
  auto b = HostTensor<float, m<K, Col>>::from_vector(expected, K(depth), Col(columns)).to_hbm(ctx);
  launch<accumulate>(a, b, b.slice(K, 3, 1).rename(K, Row));
  for (Index j = 0; j < columns; ++j)
    for (Index k = 0; k < depth; ++k) expected[3 * columns + j] += a_at(0, k) * expected[k * columns + j];
  CHECK(cells(b) == expected);
}

}  // namespace tiles
