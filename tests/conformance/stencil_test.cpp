// Loops over two indices whose rows a compiler may run together, walk in another order, or read from a copy.
#include <algorithm>
#include <utility>

#include "harness/tensors.hpp"

namespace stencils {

constexpr int untouched = -7;

// A formula calls `store` with the value of cell (r, c), or does not. The same text serves a kernel and a host loop.
template <class Formula>
[[device]] void apply(View<const int, m<Row, Col>> x, View<int, m<Row, Col>> y) {
  const Index rows = x.extent(Row);
  const Index columns = x.extent(Col);
  vcc::parallel_for(rows, columns, [&](Index r, Index c) {
    Formula::at(x, r, c, rows, columns, [&](int value) { y(r, c) = value; });
  });
}

template <class Formula>
void check_formula() {
  vcc::Context ctx;
  for (const auto& shape : {std::pair<Index, Index>{1, 1}, {2, 131}, {131, 2}, {7, 17}, {37, 83}, {259, 347}}) {
    const Index rows = shape.first;
    const Index columns = shape.second;
    INFO(rows, " x ", columns);
    const Ints x = tabulate<int>(rows * columns, [](Index i) { return (i * i * 31 + i * 17) % 101 - 50; });
    Ints expected(x.size(), untouched);
    auto y = HostTensor<int, m<Row, Col>>::from_vector(expected, Row(rows), Col(columns)).to_hbm(ctx);
    launch<apply<Formula>>(HostTensor<int, m<Row, Col>>::from_vector(x, Row(rows), Col(columns)).to_hbm(ctx), y);
    const auto read = [&](Index r, Index c) { return x.at(r * columns + c); };
    for (Index r = 0; r < rows; ++r)
      for (Index c = 0; c < columns; ++c)
        Formula::at(read, r, c, rows, columns, [&](int value) { expected[r * columns + c] = value; });
    CHECK(cells(y) == expected);
  }
}

[[device]] void add_neighbours(View<const int, m<Row, Col>> x, View<int, m<Row, Col>> y) {
  vcc::parallel_for(x.extent(Row), x.extent(Col) - 2, [&](Index r, Index c) { y(r, c + 1) = x(r, c) + x(r, c + 2); });
}

TEST_CASE("an output large enough to bypass the cache is right, wherever its rows begin in a cache line") {
  constexpr Index rows = 4200;
  constexpr Index columns = 1003;
  vcc::Context ctx;
  auto y = ctx.alloc<int, m<Row, Col>>(Row(rows), Col(columns));
  ctx.fill(y, untouched);
  launch<add_neighbours>(counting_matrix<int>(ctx, rows, columns), y);
  CHECK(cells(y) == tabulate<int>(rows * columns, [](Index i) { return (i + 1) % columns < 2 ? untouched : 2 * i; }));
}

struct Clamped {
  static void at(const auto& x, Index r, Index c, Index rows, Index columns, auto store) {
    int sum = 0;
    for (Index i = -1; i <= 1; ++i)
      for (Index j = -1; j <= 1; ++j)
        sum = 2 * sum + x(std::clamp<Index>(r + i, 0, rows - 1), std::clamp<Index>(c + j, 0, columns - 1));
    store(sum);
  }
};

struct Padded {
  static void at(const auto& x, Index r, Index c, Index rows, Index columns, auto store) {
    int sum = 0;
    for (int i = -2; i <= 2; ++i)
      for (int j = -2; j <= 2; ++j)
        if (r + i >= 0 && r + i < rows && c + j >= 0 && c + j < columns) sum += (x(0, 0) + 5 * i + j) * x(r + i, c + j);
    store(sum);
  }
};

struct Periodic {
  static void at(const auto& x, Index r, Index c, Index rows, Index columns, auto store) {
    store(x((r + rows - 1) % rows, c) + 3 * x(r, c) + 5 * x((r + 1) % rows, c) + 7 * x(r, (c + 1) % columns));
  }
};

struct EveryThirdRow {
  static void at(const auto& x, Index r, Index c, Index rows, Index, auto store) {
    if (r + 2 >= rows) return;
    const int sum = x(r, c) + 3 * x(r + 1, c) + 5 * x(r + 2, c);
    if (r % 3 == 0) store(sum);
  }
};

struct Checkerboard {
  static void at(const auto& x, Index r, Index c, Index rows, Index columns, auto store) {
    if (r == 0 || c == 0 || r == rows - 1 || c == columns - 1 || ((r + c) & 1) != 0) return;
    store(x(r - 1, c) + 3 * x(r + 1, c) + 5 * x(r, c - 1) + 7 * x(r, c + 1) + 11 * x(r, c));
  }
};

struct Transposed {
  static void at(const auto& x, Index r, Index c, Index rows, Index columns, auto store) {
    if (c < rows && r < columns) store(x(c, r) - x(r, c));
  }
};

TEST_CASE("a clamped stencil is right at every edge and corner") { check_formula<Clamped>(); }
TEST_CASE("a padded 5 x 5 filter is right at every edge and corner") { check_formula<Padded>(); }
TEST_CASE("a periodic stencil is right at every edge and corner") { check_formula<Periodic>(); }
TEST_CASE("a stencil leaves alone the rows that it skips") { check_formula<EveryThirdRow>(); }
TEST_CASE("a stencil leaves alone the cells that it skips") { check_formula<Checkerboard>(); }
TEST_CASE("a transposing loop is right at sizes that fit no square") { check_formula<Transposed>(); }

inline constexpr vcc::Axis<"Centre"> Centre;

float nearest(const auto& points, const auto& centres, Index point, Index centre_count, Index dimensions) {
  float best = 1e30F;
  for (Index centre = 0; centre < centre_count; ++centre) {
    float distance = 0;
    for (Index d = 0; d < dimensions; ++d) {
      const float difference = points(point, d) - centres(centre, d);
      distance += difference * difference;
    }
    best = std::min(best, distance);
  }
  return best;
}

[[device]] void distances(View<const float, m<Row, Col>> points, View<const float, m<Centre, Col>> centres,
                          View<float, m<Row>> y) {
  vcc::parallel_for(y.extent(Row),
                    [&](Index i) { y(i) = nearest(points, centres, i, centres.extent(Centre), points.extent(Col)); });
}

TEST_CASE("an iteration may read its own row again and again, however long that is") {
  vcc::Context ctx;
  constexpr Index count = 131;
  for (const Index dimensions : {1, 3, 511, 513, 700}) {
    CAPTURE(dimensions);
    const auto values = tabulate<float>(count * dimensions, [](Index i) { return i * i % 23; });
    const auto read = [&](Index row, Index d) { return values[row * dimensions + d]; };
    auto points = HostTensor<float, m<Row, Col>>::from_vector(values, Row(count), Col(dimensions)).to_hbm(ctx);
    auto y = ctx.alloc<float, m<Row>>(Row(count));
    launch<distances>(points, points.slice(Row, 0, 5).rename(Row, Centre), y);
    CHECK(cells(y) == tabulate<float>(count, [&](Index i) { return nearest(read, read, i, 5, dimensions); }));
  }
}

}  // namespace stencils
