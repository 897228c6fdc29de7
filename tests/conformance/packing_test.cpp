// A strided operand that a body reads again and again is kept in a buffer. None of that may show.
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
