// Loads that iterations repeat or share are made once. None of that may show.
#include <algorithm>
#include <cmath>

#include "harness/tensors.hpp"

namespace packing {

inline constexpr vcc::Axis<"Centre"> Centre;

[[device]] void nearest(View<const float, m<Row, Col>> points, View<const float, m<Centre, Col>> centres,
                        View<int, m<Row>> best) {
  vcc::parallel_for(points.extent(Row), [&](Index r) {
    float least = 1e30F;
    int found = -1;
    for (int centre = 0; centre < centres.extent(Centre); ++centre) {
      float distance = 0;
      for (Index c = 0; c < points.extent(Col); ++c) distance += std::abs(points(r, c) - centres(centre, c));
      if (distance < least) {
        least = distance;
        found = centre;
      }
    }
    best(r) = found;
  });
}

// Each pass reads what the one before wrote, so nothing may be kept.
[[device]] void double_repeatedly(View<int, m<Row, Col>> x, int passes) {
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    for (int pass = 0; pass < passes; ++pass)
      for (Index c = 0; c < x.extent(Col); ++c) x(r, c) *= 2;
  });
}

[[device]] void add_then_double(View<int, m<N>> x) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    vcc::atomic_add(x(i), 1);
    x(i) *= 2;
  });
}

// Several rows share one loop. Each keeps its own identity, its own stores and its own result.
[[device]] void weigh_rows(View<int, m<Row, Col>> x, View<const int, m<Col>> weights, View<int, m<Row>> y) {
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    const int floor = y(r);
    y(r) = floor + vcc::reduce(
                       x.extent(Col), floor, [](int a, int b) { return a > b ? a : b; },
                       [&](Index c) { return x(r, c) *= weights(c); });
  });
}

[[device]] int sum_of_rows(View<const int, m<Row, Col>> x) {
  return vcc::reduce_sum(x.extent(Row),
                         [&](Index r) { return vcc::reduce_sum(x.extent(Col), [&](Index c) { return x(r, c); }); });
}

// Few rows take the lanes along the sum, and many share a packed copy of the converted weights.
template <class Weight, bool UsedTwice>
[[device]] void project(View<const float, m<Row, Col>> x, View<const Weight, m<N, Col>> weights,
                        View<float, m<Row, N>> y) {
  vcc::parallel_for(y.extent(Row), y.extent(N), [&](Index r, Index n) {
    y(r, n) += vcc::reduce_sum(x.extent(Col), [&](Index c) {
      const float weight = weights(n, c);
      return x(r, c) * (2 * weight) + (UsedTwice ? weight : 0);
    });
  });
}

template <class Weight, bool UsedTwice>
void check_projection() {
  vcc::Context ctx;
  constexpr Index outputs = 71, columns = 37;
  const auto weight = [](Index cell) { return cell % 7 - 3; };
  const auto weights = upload(ctx, tabulate<Weight>(outputs * columns, weight));
  for (const Index rows : {1, 11, 12, 29}) {
    auto y = counting_matrix<float>(ctx, rows, outputs);
    launch<project<Weight, UsedTwice>>(counting_matrix<float>(ctx, rows, columns),
                                       weights.template as<m<N, Col>>(N(outputs), Col(columns)), y.rename(Col, N));
    const auto expected = tabulate<float>(rows * outputs, [&](Index cell) {
      Index sum = cell;
      for (Index c = 0; c < columns; ++c)
        sum += (2 * (cell / outputs * columns + c) + UsedTwice) * weight(cell % outputs * columns + c);
      return sum;
    });
    CHECK(cells(y) == expected);
  }
}

TEST_CASE("a product with 16-bit weights is right for few rows and for many") {
  check_projection<vcc::bf16, false>();
  check_projection<vcc::f16, true>();
}

TEST_CASE("a sum of rows' sums loses none of them") {
  vcc::Context ctx;
  CHECK(launch<sum_of_rows>(counting_matrix<int>(ctx, 10, 100)).get() == 499'500);
}

TEST_CASE("rows that are reduced together give what each would alone") {
  vcc::Context ctx;
  for (const Index rows : {1, 4, 7, 1030}) {
    for (const Index columns : {0, 1, 33, 300}) {
      auto x = counting_matrix<int>(ctx, rows, columns);
      auto y = upload(ctx, tabulate<int>(rows, [](Index r) { return r % 3 * 1000; }));
      launch<weigh_rows>(x, upload(ctx, Ints(static_cast<std::size_t>(columns), 2)).rename(N, Col), y.rename(N, Row));
      CHECK(cells(x) == tabulate<int>(rows * columns, [](Index i) { return 2 * i; }));
      CHECK(cells(y) == tabulate<int>(rows, [&](Index r) {
              const Index floor = r % 3 * 1000;
              return floor + (columns == 0 ? floor : std::max(floor, 2 * ((r + 1) * columns - 1)));
            }));
    }
  }
}

TEST_CASE("a row that is read once for each centre gives the nearest, however long it is") {
  vcc::Context ctx;
  constexpr Index rows = 150;
  constexpr Index centre_count = 7;
  for (const Index columns : {0, 1, 33, 512, 513, 700}) {
    CAPTURE(columns);
    // Only the last column tells the centres apart.
    const auto matrix = [&](Index count) {
      return tabulate<float>(count * columns, [&](Index i) {
        return i % columns == columns - 1 ? i / columns % centre_count : i % columns % 5;
      });
    };
    auto best = ctx.alloc<int, m<Row>>(Row(rows));
    launch<nearest>(
        HostTensor<float, m<Row, Col>>::from_vector(matrix(rows), Row(rows), Col(columns)).to_hbm(ctx),
        HostTensor<float, m<Centre, Col>>::from_vector(matrix(centre_count), Centre(centre_count), Col(columns))
            .to_hbm(ctx),
        best);
    CHECK(cells(best) == tabulate<int>(rows, [&](Index r) { return columns == 0 ? 0 : r % centre_count; }));
  }
}

TEST_CASE("a row that the body writes is read afresh in each pass") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 100, 9);
  launch<double_repeatedly>(x, 3);
  CHECK(cells(x) == tabulate<int>(900, [](Index i) { return 8 * i; }));
}

TEST_CASE("an atomic stays in order with its own iteration's plain access") {
  vcc::Context ctx;
  auto x = upload(ctx, counting<int>(5000));
  launch<add_then_double>(x);
  CHECK(cells(x) == tabulate<int>(5000, [](Index i) { return 2 * i + 2; }));
}

}  // namespace packing
