// Mappings as types, and the tensors that have them. No kernel runs here.
#include <optional>

#include "harness/tensors.hpp"

namespace {

using vcc::equivalent;
using vcc::group;
using vcc::pad;
using vcc::resize;
using Cells = std::vector<vcc::Opt<int>>;
constexpr std::nullopt_t none = std::nullopt;

constexpr vcc::Axis<"A", 3> A;
constexpr vcc::Axis<"B", 4> B;
constexpr vcc::Axis<"B"> PartOfB;
constexpr vcc::Axis<"L", 512> L;

static_assert(std::is_same_v<m<>, m<1>> && std::is_same_v<m<A, 1, B>, m<A, B>>);
static_assert(equivalent<m<L / 64, L % 64>, m<L>> && equivalent<m<L / 64, L / 8 % 8, L % 8>, m<L / 2, L % 2>>);
static_assert(equivalent<m<group(A, B) / 2, group(A, B) % 2>, m<A, B>> && equivalent<m<pad(A, 3), 2, 3>, m<A, 6>>);
static_assert(equivalent<m<pad(group(A, B), 16)>, m<pad(A, 4), B>> &&
              equivalent<m<resize(group(A, B), 8)>, m<resize(A, 2), B>>);
static_assert(equivalent<m<Row / 4, Row % 4, Col>, m<group(Row, Col)>>);
static_assert(equivalent<m<resize(group(A, B), 7)>, m<resize(group(A, group(B / 2, B % 2)), 7)>>);
static_assert(!equivalent<m<A, B>, m<B, A>> && !equivalent<m<L % 64, L / 64>, m<L>> && !equivalent<m<pad(A, 4)>, m<A>>);
static_assert(!equivalent<m<2, A>, m<A, 2>> && !equivalent<m<Row / 4, Col, Row % 4>, m<Row, Col>>);

// A view's strides say where tiles and padding are, but not which coordinates it holds.
static_assert(std::is_convertible_v<HbmTensor<int, m<Row, pad(Col, 16)>>&, View<int, m<Row, Col>>>);
static_assert(std::is_convertible_v<View<int, m<B / 2, B % 2>>, View<const int, m<PartOfB / 2, PartOfB % 2>>>);
static_assert(!std::is_convertible_v<View<int, m<resize(B, 2)>>, View<int, m<B>>>);
static_assert(!std::is_convertible_v<View<int, m<B % 2, B / 2>>, View<int, m<B>>>);
static_assert(std::is_convertible_v<HbmTensor<int, m<2, A>>&, View<const int, m<A>>>);
static_assert(!std::is_convertible_v<HbmTensor<int, m<2, A>>&, View<int, m<A>>>);

template <class M, class... Sizes>
HostTensor<int, M> counted(Index cells, Sizes... sizes) {
  return HostTensor<int, M>::from_vector(counting<int>(cells), sizes...);
}

TEST_CASE("extent counts the coordinates held") {
  vcc::Context ctx;
  CHECK(ctx.alloc<int, m<L / 64>>().extent(L) == 8);
  CHECK(ctx.alloc<int, m<A, resize(B, 2)>>().extent(B) == 2);
  CHECK(ctx.alloc<int, m<Row % 256, Col>>(Row(1024), Col(3)).extent(Row) == 256);
  CHECK(ctx.alloc<int, m<pad(Row, 8) / 4, pad(Row, 8) % 4>>(Row(6)).extent(Row) == 6);
  CHECK(ctx.alloc<int, m<pad(Row, 8) % 4>>(Row(3)).extent(Row) == 3);
  CHECK(ctx.alloc<int, m<resize(group(A, B), 7)>>().extent(A) == 2);
}

TEST_CASE("a run-time size that a mapping cannot take is an error that prints the term") {
  vcc::Context ctx;
  CHECK(error_of([&] { ctx.alloc<int, m<Row / 4, Row % 4>>(Row(10)); }) ==
        "Row / 4 needs a size that 4 divides, not 10");
  CHECK(error_of([&] { ctx.alloc<int, m<pad(group(Row, B), 16)>>(Row(5)); }) ==
        "pad(group(Row, B), 16) has room for 16 cells, but its operand has 20");
  CHECK(error_of([&] { ctx.alloc<int, m<resize(Row, 3)>>(Row(2)); }) ==
        "resize(Row, 3) needs 3 cells or more, but its operand has 2");
  CHECK(error_of([] { counted<m<2, L / 32 % 2, pad(A, 4)>>(5); }) ==
        Mentions{"5 values", "m<2, L / 32 % 2, pad(A, 4)>", "16 cells"});
}

TEST_CASE("a cell that the source has no value for is uninitialised, whatever it held") {
  vcc::Context ctx;
  const auto evens = counted<m<B / 2>>(2);
  CHECK(evens.to_hbm<m<B>>(ctx).to_host().get().to_buf() == Cells{0, none, 1, none});
  auto target = counted<m<B>>(4).to_hbm(ctx);
  ctx.copy(evens, target);
  CHECK(target.to_host().get().to_buf() == Cells{0, none, 1, none});
  CHECK(cells(target) == Ints{0, 0, 1, 0});
}

TEST_CASE("padding reads as zero, and fill reaches each copy of a repeated cell") {
  vcc::Context ctx;
  CHECK(counted<m<B, pad(A, 4)>>(16).to_vector()[7] == 0);
  auto tensor = ctx.alloc<int, m<2, pad(A, 4)>>();
  ctx.fill(tensor, 5);
  CHECK(tensor.to_host().get().to_buf() == Cells{5, 5, 5, none, 5, 5, 5, none});
}

TEST_CASE("a mapping that cuts through a group's rows is stored and copied") {
  vcc::Context ctx;
  const auto part = counted<m<A, B>>(12).to_hbm<m<group(A, B) / 3>>(ctx);
  CHECK(cells(part) == Ints{0, 3, 6, 9});
  CHECK(part.to_host<m<B, A>>().get().to_vector() == Ints{0, 0, 0, 0, 0, 9, 0, 6, 0, 3, 0, 0});
}

TEST_CASE("a split axis is sliced between its tiles, the last of which may be short") {
  vcc::Context ctx;
  auto x = counted<m<Row, Col>>(20, Row(10), Col(2)).to_hbm<m<pad(Row, 12) / 4, Col, pad(Row, 12) % 4>>(ctx);
  CHECK(x.slice(Row, 4, 6).to_host<m<Row, Col>>().get().to_vector() ==
        tabulate<int>(12, [](Index i) { return i + 8; }));
  CHECK(x.at(Row, 6).to_host().get().to_vector() == Ints{12, 13});
  CHECK(x.at(Col, 1).slice(Row, 8, 2).to_host<m<Row>>().get().to_vector() == Ints{17, 19});
  CHECK(error_of([&] { x.slice(Row, 2, 4); }) == Mentions{"Row", "tiles of 4"});
  CHECK(error_of([&] { x.slice(Row, 0, 3); }) == Mentions{"Row", "tiles of 4"});
}

TEST_CASE("slice and at open a padded group, and renumber an axis that is held in part") {
  vcc::Context ctx;
  auto x = counted<m<A, B>>(12).to_hbm<m<pad(group(A, B), 14)>>(ctx);
  static_assert(std::is_same_v<decltype(x.slice(B, 1, 2)), View<int, m<A, PartOfB>>>);
  CHECK(cells(x.slice(B, 1, 2)) == Ints{1, 2, 5, 6, 9, 10});
  CHECK(cells(x.at(A, 2)) == Ints{8, 9, 10, 11});
  CHECK(cells(counted<m<L>>(512).to_hbm<m<L / 64>>(ctx).slice(L, 2, 2)) == Ints{128, 192});
}

TEST_CASE("as reads padding only where it is the tensor's own") {
  vcc::Context ctx;
  auto x = counted<m<Row, pad(Col, 4)>>(8, Row(2), Col(3)).to_hbm(ctx);
  CHECK(x.as<m<N>>(N(8)).extent(N) == 8);
  CHECK(ctx.alloc<int, m<A, pad(B, 5)>>().view().as<m<N>>(N(15)).extent(N) == 15);
  CHECK(error_of([&] { x.slice(Col, 1, 2).as<m<N>>(N(8)); }) == Mentions{"contiguous", "m<Row, pad(Col, 4)>"});
  CHECK(counted<m<N>>(4, N(4)).to_hbm(ctx).as<m<B % 2, B / 2>>().to_host<m<B>>().get().to_vector() == Ints{0, 2, 1, 3});
}

TEST_CASE("the cells past a slice from 0 are its tensor's data, though they lie in the slice's padding") {
  for (const char* device : {"native", "remote"}) {
    vcc::Context ctx(device);
    using Padded = m<Row, pad(Col, 4)>;
    auto x = counted<m<Row, Col>>(6, Row(2), Col(3)).to_hbm<Padded>(ctx);
    auto y = ctx.alloc<int, Padded>(Row(2), Col(3));
    ctx.fill(y.slice(Col, 0, 2), 9);
    CHECK(y.to_host().get().to_buf() == Cells{9, 9, none, none, 9, 9, none, none});
    ctx.copy(y.slice(Col, 0, 1), x.slice(Col, 0, 1));
    CHECK(x.to_host().get().to_buf() == Cells{9, 1, 2, none, 9, 4, 5, none});
    CHECK(x.slice(Col, 0, 2).to_host().get().to_buf() == Cells{9, 1, none, none, 9, 4, none, none});
    CHECK(error_of([&] { x.slice(Col, 0, 2).as<m<N>>(N(8)); }) == Mentions{"contiguous"});
  }
}

void takes_view(View<const int, m<Row>>) {}

TEST_CASE("a view of a host tensor is either side of a copy, and no argument of a launch") {
  vcc::Context ctx;
  auto host = counted<m<Row, Col>>(6, Row(3), Col(2));
  auto column = ctx.alloc<int, m<Row>>(Row(3));
  ctx.copy(host.at(Col, 0), column);
  ctx.copy(column.slice(Row, 0, 2), host.slice(Row, 1, 2).at(Col, 1)).get();
  CHECK(host.to_vector() == Ints{0, 1, 2, 0, 4, 2});
  CHECK(cells(host.as<m<N>>(N(6)).slice(N, 4, 2)) == Ints{4, 2});
  CHECK(error_of([&] { launch<takes_view>(host.at(Col, 0)); }) == Mentions{"view of a HostTensor", "share"});
}

TEST_CASE("a host tensor's elements are indexed logically, and checked") {
  auto x = counted<m<B / 2, A, B % 2>>(12);
  CHECK(x(3, 1) == 9);
  x(0, 2) = -1;
  CHECK(x.to_vector()[4] == -1);
  CHECK(error_of([&] { x(4, 0); }) == "axis B has no index 4: its size is 4");
  auto partly = HostTensor<int, m<A>>::from_buf({none, none, none});
  partly(1) = 7;
  CHECK(partly.to_buf() == Cells{none, 7, none});
}

TEST_CASE("large copies that are streamed keep every cell, at any alignment") {
  vcc::Context ctx;
  constexpr Index rows = 2100, columns = 2051;
  const auto x = counting_matrix<int>(ctx, rows, columns);
  const auto turned = x.slice(Col, 1, columns - 1).to_host<m<Col, Row>>().get();
  CHECK(turned.to_vector() ==
        tabulate<int>(rows * (columns - 1), [](Index i) { return i % rows * columns + i / rows + 1; }));
  CHECK(cells(x.slice(Row, 1, rows - 1)) == tabulate<int>((rows - 1) * columns, [](Index i) { return i + columns; }));
}

}  // namespace
