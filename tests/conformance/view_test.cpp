// slice, at, rename and as, on the host and in kernels.
#include <tuple>

#include "harness/tensors.hpp"

namespace views {

inline constexpr vcc::Axis<"Four", 4> Four;
inline constexpr vcc::Axis<"Four"> PartOfFour;

[[device]] void negate(View<int, m<N>> values) {
  vcc::parallel_for(values.extent(N), [&](Index i) { values(i) = -values(i); });
}

[[device]] void add_matrix(View<const int, m<Row, Col>> from, View<int, m<Row, Col>> to) {
  vcc::parallel_for(from.extent(Row), from.extent(Col), [&](Index r, Index c) { to(r, c) += from(r, c); });
}

[[device]] int sum_part(View<const int, m<PartOfFour>> values) {
  return vcc::reduce_sum(values.extent(Four), [&](Index i) { return values(i); });
}

[[device]] void negate_in_column(View<int, m<Row, Col>> x, Index column, Index begin, Index count) {
  negate(x.at(Col, column).slice(Row, begin, count).rename(Row, N));
}

[[device]] void negate_in_each_row(View<int, m<Row, Col>> x, Index count) {
  vcc::parallel_for(x.extent(Row), [&](Index r) { negate(x.at(Row, r).slice(Col, r, count).rename(Col, N)); });
}

[[device]] int read_as_fours(View<const int, m<Row, Col>> x, Index groups) {
  return x.as<m<N, Four>>(N(groups))(groups - 1, 1);
}

TEST_CASE("a slice is indexed from 0, and a write through it touches nothing else") {
  vcc::Context ctx;
  auto values = upload(ctx, counting<int>(200));
  launch<negate>(values.slice(N, 3, 190).slice(N, 2, 101));
  launch<negate>(values.slice(N, 200, 0));
  CHECK(cells(values) == tabulate<int>(200, [](Index i) { return i >= 5 && i < 106 ? -i : i; }));
  CHECK(cells(values.slice(N, 4, 2)) == Ints{4, -5});
}

TEST_CASE("a kernel follows the strides of a column") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 70'001, 3);
  launch<negate>(x.at(Col, 1).rename(Row, N));
  CHECK(cells(x) == tabulate<int>(210'003, [](Index i) { return i % 3 == 1 ? -i : i; }));
}

TEST_CASE("blocks of one matrix may be the input and the output") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 3, 4);
  launch<add_matrix>(x.slice(Row, 0, 2).slice(Col, 0, 2), x.slice(Row, 1, 2).slice(Col, 2, 2));
  CHECK(cells(x) == Ints{0, 1, 2, 3, 4, 5, 6, 8, 8, 9, 14, 16});
}

TEST_CASE("a fixed axis, whole or sliced, is the run-time axis of its name") {
  vcc::Context ctx;
  const auto values = HostTensor<int, m<Four>>::from_vector({1, 2, 4, 8}).to_hbm(ctx);
  CHECK(launch<sum_part>(values).get() == 15);
  CHECK(launch<sum_part>(values.slice(Four, 1, 2)).get() == 6);
}

TEST_CASE("rename replaces all its axes at once") {
  vcc::Context ctx;
  const auto x = counting_matrix<int>(ctx, 2, 3);
  const View<const int, m<Col, Row>> swapped = x.rename(Row, Col, Col, Row);
  CHECK(swapped.extent(Row) == 3);
  CHECK(swapped.to_host<m<Row, Col>>().get().to_vector() == Ints{0, 3, 1, 4, 2, 5});
}

TEST_CASE("as reads the same cells under another mapping") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 3, 2);
  launch<negate>(x.slice(Row, 1, 2).as<m<N>>(N(4)).slice(N, 1, 2));
  CHECK(cells(x) == Ints{0, 1, 2, -3, -4, 5});
  CHECK(cells(x.as<m<Col, Row>>().at(Col, 1)) == Ints{-3, -4, 5});
}

TEST_CASE("a view keeps its tensor alive") {
  vcc::Context ctx;
  const auto view = upload(ctx, counting<int>(1 << 20)).slice(N, 1, 2);
  launch<negate>(view);
  CHECK(cells(view) == Ints{-1, -2});
}

TEST_CASE("a bad range or size is a vcc::Error on the host") {
  vcc::Context ctx;
  const auto x = counting_matrix<int>(ctx, 3, 5);
  CHECK(error_of([&] { x.slice(Col, 2, 4); }) == Mentions{"Col", "2", "4", "5"});
  CHECK(error_of([&] { x.slice(Col, -1, 1); }) == Mentions{"Col"});
  CHECK(error_of([&] { x.slice(Col, 1, -1); }) == Mentions{"Col"});
  CHECK(error_of([&] { x.slice(Col, 1, INT64_MAX); }) == Mentions{"Col"});
  CHECK(error_of([&] { x.at(Row, 3); }) == Mentions{"Row", "3"});
  CHECK(error_of([&] { x.rename(Col, Four); }) == Mentions{"Four", "4", "5"});
  CHECK(error_of([&] { x.as<m<N>>(N(16)); }) == Mentions{"15", "16"});
  CHECK(error_of([&] { x.slice(Col, 0, 2).as<m<N>>(N(6)); }) == Mentions{"contiguous"});
}

TEST_CASE("kernels make views, inside parallel loops too") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 3, 4);
  CHECK(launch<read_as_fours>(x, 3).get() == 9);
  launch<negate_in_column>(x, 0, 1, 2);
  launch<negate_in_each_row>(x, 2);
  CHECK(cells(x) == Ints{0, -1, 2, 3, -4, -5, -6, 7, -8, 9, -10, -11});
}

TEST_CASE("a bad range or size is the same vcc::Error in a kernel") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 3, 4);
  CHECK(error_of([&] { launch<negate_in_column>(x, 7, 0, 1).get(); }) == Mentions{"Col", "index 7", "size is 4"});
  CHECK(error_of([&] { launch<negate_in_column>(x, 0, 2, 2).get(); }) == Mentions{"slice axis Row", "size is 3"});
  CHECK(error_of([&] { launch<negate_in_each_row>(x, 3).get(); }) == Mentions{"slice axis Col from 2"});
  CHECK(error_of([&] { launch<read_as_fours>(x, 4).get(); }) == Mentions{"12", "16"});
  CHECK(error_of([&] { launch<read_as_fours>(x.slice(Row, 0, 2).slice(Col, 0, 2), 1).get(); }) ==
        Mentions{"contiguous"});
}

}  // namespace views
