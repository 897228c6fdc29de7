// Reads of cells that hold no value.
#include <cmath>

#include "runtime/check/faults.hpp"

namespace uninitialised {

using Row1 = View<int, m<N>>;

const std::string peek_line = line(1);
[[device]] int peek(View<const int, m<N>> x, Index i) { return x(i); }

[[device]] int total(View<const int, m<Row, Col>> grid) {
  return vcc::reduce_sum(grid.extent(Row), [&](Index r) {
    return vcc::reduce_sum(grid.extent(Col), [&](Index c) { return grid(r, c); });
  });
}

[[device]] void write_first(Row1 x, Index count) {
  vcc::parallel_for(count, [&](Index i) { x(i) = 7; });
}

// Which cells a checked kernel may read: '.' for each that it may not.
std::string readable(Row1 x) {
  std::string map;
  for (Index i = 0; i < x.extent(N); ++i) map += fault_of<peek>(x, i).empty() ? '#' : '.';
  return map;
}

TEST_CASE("a fresh tensor cannot be read") {
  vcc::Context ctx;
  auto x = ctx.alloc<int, m<N>>(N(4));
  CHECK(fault_of<peek>(x, 2) ==
        peek_line + "64: uninitialised cell: the kernel reads 'x' at (N=2) (launch of uninitialised::peek)");
}

struct Gapped {
  char tag;
  double weight;
};

[[device]] void set_fields(View<Gapped, m<N>> x) {
  x(0).tag = 'a';
  x(0).weight = 2;
}

[[device]] double copy_and_weigh(View<Gapped, m<N>> x) {
  x(1) = x(0);
  return x(1).weight;
}

TEST_CASE("a struct must have been written, and its padding need not") {
  vcc::Context ctx;
  auto x = ctx.alloc<Gapped, m<N>>(N(2));
  CHECK(fault_of<copy_and_weigh>(x) == Mentions{"uninitialised", "'x'"});
  launch<set_fields>(x);
  CHECK(launch<copy_and_weigh>(x).get() == 2);
}

TEST_CASE("an empty Opt cannot be read, and the coordinates are those of the argument") {
  vcc::Context ctx;
  std::vector<vcc::Opt<int>> values(12, 1);
  values[6].reset();
  auto grid = HostTensor<int, m<Row, Col>>::from_buf(values, Row(3), Col(4)).to_hbm(ctx);
  CHECK(fault_of<total>(grid) == Mentions{"'grid' at (Row=1, Col=2)"});
  CHECK(fault_of<total>(grid.slice(Col, 1, 3)) == Mentions{"'grid' at (Row=1, Col=1)"});
  CHECK(launch<total>(grid.slice(Col, 0, 2)).get() == 6);
}

TEST_CASE("what one launch leaves unwritten stays so for the next, though to_buf reports values") {
  vcc::Context ctx;
  auto x = ctx.alloc<int, m<N>>(N(6));
  launch<write_first>(x, 2);
  CHECK(readable(x) == "##....");
  for (const vcc::Opt<int>& cell : x.to_host().get().to_buf()) CHECK(cell.has_value());
  launch<write_first>(x.slice(N, 4, 2), 1);
  CHECK(readable(x) == "##..#.");
  launch<write_first>(x, 6);
  CHECK(readable(x) == "######");
}

TEST_CASE("copies and fills carry which cells were written") {
  vcc::Context ctx;
  auto x = ctx.alloc<int, m<N>>(N(6));
  launch<write_first>(x, 2);
  auto y = upload(ctx, counting<int>(6));
  ctx.copy(x.slice(N, 1, 3), y.slice(N, 2, 3));
  CHECK(readable(y) == "###..#");
  ctx.fill(y.slice(N, 4, 1), 0);
  CHECK(readable(y) == "###.##");
  ctx.copy(x.slice(N, 0, 3), x.slice(N, 1, 3));
  CHECK(readable(x) == "###...");
  ctx.copy(ctx.alloc<int, m<N>>(N(1)), x.slice(N, 0, 1));
  CHECK(readable(x) == ".##...");
  ctx.copy(y, x);
  CHECK(readable(x) == "###.##");
  ctx.fill(x, 0);
  CHECK(readable(x) == "######");
}

TEST_CASE("a kernel that is not checked counts as having written everything") {
  vcc::Context ctx;
  auto x = ctx.alloc<int, m<N>>(N(3));
  launch<write_first>(x, 1);
  touch_unchecked(x);
  CHECK(readable(x) == "###");
}

[[device]] HbmTensor<int, m<N>> every_other(vcc::Context& ctx, View<const int, m<N>> x) {
  auto result = ctx.alloc<int, m<N>>(N(x.extent(N)));
  for (Index i = 0; i < x.extent(N); i += 2) result.view()(i) = x(i);
  return result;
}

TEST_CASE("a returned tensor has only the cells that the kernel wrote") {
  vcc::Context ctx;
  auto y = launch<every_other>(ctx, upload(ctx, counting<int>(5))).get();
  CHECK(readable(y) == "#.#.#");
}

const std::string scratch_line = line(4);
[[device]] float diagonal(vcc::Context& ctx, Index row, Index column) {
  float sum = 0;
  for (int round = 0; round < 2; ++round) {
    auto scratch = ctx.alloc<float, m<Row, Col>>(Row(3), Col(3));
    const auto cells = scratch.view();
    vcc::parallel_for(3 - round, [&](Index i) { cells(i, i) = 1; });
    sum += cells(row, column);
  }
  return sum;
}

TEST_CASE("each scratch tensor starts unwritten, even at the address of the last") {
  vcc::Context ctx;
  CHECK(launch<diagonal>(ctx, 1, 1).get() == 2);
  CHECK(fault_of<diagonal>(ctx, 1, 2) == Mentions{"reads the tensor allocated at " + scratch_line, "(Row=1, Col=2)"});
  CHECK(fault_of<diagonal>(ctx, 2, 2) == Mentions{"uninitialised", "(Row=2, Col=2)"});
}

[[device]] void count(Row1 bins) { vcc::atomic_add(bins(1), 1); }
[[device]] void times_zero(Row1 x) { x(0) = x(0) * 0; }
[[device]] void copy_half(View<vcc::bf16, m<N>> x) { x(0) = x(1); }

TEST_CASE("an atomic, a copy and a read whose value makes no difference are all reads") {
  vcc::Context ctx;
  CHECK(fault_of<count>(ctx.alloc<int, m<N>>(N(2))) == Mentions{"uninitialised", "atomically updates 'bins' at (N=1)"});
  CHECK(fault_of<times_zero>(ctx.alloc<int, m<N>>(N(2))) == Mentions{"uninitialised", "'x' at (N=0)"});
  CHECK(fault_of<copy_half>(ctx.alloc<vcc::bf16, m<N>>(N(2))) == Mentions{"uninitialised", "'x' at (N=1)"});
}

inline constexpr vcc::Axis<"A", 3> A;
inline constexpr vcc::Axis<"B", 4> B;
using Padded = m<B / 2, vcc::pad(A, 4), B % 2>;

[[device]] int tiled_cell(View<const int, Padded> x, Index b, Index a) { return x(b, a); }
[[device]] int raw_cell(const HbmTensor<int, Padded>& x, Index cell) { return x.as<m<N>>(N(16))(cell); }
[[device]] void write_row(View<int, m<A, B>> x, Index a) {
  vcc::parallel_for(x.extent(B), [&](Index b) { x(a, b) = 1; });
}

TEST_CASE("padding is out of a view's range, and uninitialised under another mapping") {
  vcc::Context ctx;
  auto x = HostTensor<int, m<A, B>>::from_vector(counting<int>(12)).to_hbm<Padded>(ctx);
  CHECK(launch<tiled_cell>(x, 3, 2).get() == 11);
  CHECK(fault_of<tiled_cell>(x, 0, 3) == Mentions{"no cell (B=0, A=3)", "size of A is 3"});
  CHECK(launch<raw_cell>(x, 13).get() == 11);
  CHECK(fault_of<raw_cell>(x, 6) == Mentions{"uninitialised", "'x' at cell 6", "padding"});
  CHECK(fault_of<raw_cell>(x, 15) == Mentions{"uninitialised", "'x' at cell 15", "padding"});
}

TEST_CASE("written cells follow a change of layout, and are reported by their coordinates") {
  vcc::Context ctx;
  auto plain = ctx.alloc<int, m<A, B>>();
  launch<write_row>(plain, 1);
  auto tiled = ctx.alloc<int, Padded>();
  ctx.copy(plain, tiled);
  CHECK(launch<tiled_cell>(tiled, 3, 1).get() == 1);
  CHECK(fault_of<tiled_cell>(tiled, 3, 2) == Mentions{"uninitialised", "'x' at (B=3, A=2)"});
}

[[device]] void exponent(Row1 x, float value) { std::frexp(value, &x(1)); }

TEST_CASE("the C library's writes count") {
  vcc::Context ctx;
  auto x = ctx.alloc<int, m<N>>(N(3));
  launch<exponent>(x, 8.0F);
  CHECK(readable(x) == ".#.");
}

}  // namespace uninitialised
