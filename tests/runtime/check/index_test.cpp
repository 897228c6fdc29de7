// Indices and addresses that are out of range.
#include <array>
#include <cstring>

#include "runtime/check/faults.hpp"

namespace indices {

using Matrix = View<int, m<Row, Col>>;

const std::string poke_line = line(1);
[[device]] void poke(Matrix grid, Index row, Index column) { grid(row, column) = -1; }

TEST_CASE("each axis is checked, even where the address would be inside the tensor") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 3, 4);
  CHECK(fault_of<poke>(x, 0, 4) == poke_line +
                                       "62: index out of range: 'grid' has no cell (Row=0, Col=4), since the "
                                       "size of Col is 4 (launch of indices::poke)");
  CHECK(fault_of<poke>(x, 1, -1) == Mentions{"(Row=1, Col=-1)", "size of Col is 4"});
  CHECK(fault_of<poke>(x, 3, 0) == Mentions{"(Row=3, Col=0)", "size of Row is 3"});
  CHECK(fault_of<poke>(x, Index{1} << 62, 0) == Mentions{"size of Row is 3"});
  CHECK(fault_of<poke>(x.slice(Col, 1, 2), 0, 2) == Mentions{"(Row=0, Col=2)", "size of Col is 2"});
  CHECK(cells(x) == counting<int>(12));
  CHECK(fault_of<poke>(x, 2, 3) == "");
  CHECK(cells(x).back() == -1);
}

TEST_CASE("an original body checks its indices unless NDEBUG is defined") {
  vcc::Context ctx{"cpu"};
  auto x = counting_matrix<int>(ctx, 3, 4);
  CHECK(fault_of<poke>(x, 0, 4) == Mentions{"index out of range", "axis Col has no index 4", "indices::poke"});
  CHECK(fault_of<poke>(x, -1, 0) == Mentions{"axis Row has no index -1"});
  CHECK(cells(x) == counting<int>(12));
}

const std::string neighbour_line = line(1);
inline int neighbour(View<const int, m<N>> cells, Index i) { return cells(i + 1); }

[[device]] void difference(View<const int, m<N>> source, View<int, m<N>> target) {
  vcc::parallel_for(source.extent(N), [&](Index i) { target(i) = neighbour(source, i) - source(i); });
}

TEST_CASE("the report has the helper's line and the kernel's name for the tensor") {
  vcc::Context ctx;
  auto y = ctx.alloc<int, m<N>>(N(100));
  CHECK(fault_of<difference>(upload(ctx, counting<int>(100)), y) ==
        Mentions{neighbour_line, "'source' has no cell (N=100)"});
}

[[device]] void discard(View<const int, m<N>> x) { (void)x(x.extent(N)); }

TEST_CASE("an index whose cell is never used is checked") {
  vcc::Context ctx;
  CHECK(fault_of<discard>(upload(ctx, Ints{1, 2})) == Mentions{"'x' has no cell (N=2)"});
  CHECK(fault_of<discard>(upload(ctx, Ints{})) == Mentions{"'x' has no cell (N=0)"});
}

[[device]] int in_row(Matrix grid, Index column) { return grid.at(Row, 1).slice(Col, 1, 2)(column); }
[[device]] int either(View<const int, m<N>> a, View<const int, m<N>> b, bool first) { return (first ? a : b)(9); }

TEST_CASE("a view that the kernel derives or chooses has its own bounds and its parameter's name") {
  vcc::Context ctx;
  auto grid = counting_matrix<int>(ctx, 3, 4);
  CHECK(launch<in_row>(grid, 1).get() == 6);
  CHECK(fault_of<in_row>(grid, 2) == Mentions{"'grid' has no cell (Col=2)"});
  auto a = upload(ctx, Ints{1});
  auto b = upload(ctx, Ints{2});
  CHECK(fault_of<either>(a, b, true) == Mentions{"'a' has no cell (N=9)"});
  CHECK(fault_of<either>(a, b, false) == Mentions{"'b' has no cell (N=9)"});
}

const std::string allocation_line = line(2);
[[device]] void overrun_scratch(vcc::Context& ctx, Index i) {
  auto scratch = ctx.alloc<float, m<N>>(N(5));
  scratch.view()(i) = 1;
}

[[device]] void outlive_scratch(vcc::Context& ctx) {
  const auto dangling = ctx.alloc<float, m<N>>(N(5)).view();
  dangling(0) = 1;
}

TEST_CASE("a scratch tensor is named by its allocation, and cannot be used after its end") {
  vcc::Context ctx;
  CHECK(fault_of<overrun_scratch>(ctx, 4) == "");
  CHECK(fault_of<overrun_scratch>(ctx, 5) == Mentions{"the tensor allocated at " + allocation_line, "no cell (N=5)"});
  CHECK(fault_of<outlive_scratch>(ctx) == Mentions{"writes a scratch tensor that no longer exists"});
}

[[device]] void walk(View<int, m<N>> x, Index offset) { (&x(0))[offset] = -1; }
[[device]] void clear(View<int, m<N>> x, std::uint64_t bytes) { std::memset(&x(0), 0, bytes); }

TEST_CASE("a pointer has to stay inside the argument that it came from") {
  vcc::Context ctx;
  auto x = upload(ctx, counting<int>(8));
  const auto middle = x.slice(N, 2, 4);
  CHECK(fault_of<walk>(middle, 4) == Mentions{"address out of range", "writes 4 bytes at offset 16 of 'x'"});
  CHECK(fault_of<walk>(middle, -1) == Mentions{"offset -4 of 'x'"});
  CHECK(fault_of<clear>(middle, 17) == Mentions{"writes 17 bytes at offset 0 of 'x', which has 16 bytes"});
  CHECK(cells(x) == counting<int>(8));
  CHECK(fault_of<clear>(middle, 16) == "");
  CHECK(cells(x) == Ints{0, 1, 0, 0, 0, 0, 6, 7});
}

constexpr int primes[] = {2, 3, 5, 7};

[[device]] int look_up(Index slot, Index prime) {
  int local[3] = {};
  local[slot] = primes[prime];
  return local[0] + local[2];
}

TEST_CASE("local arrays and constant tables are held to their sizes") {
  CHECK(launch<look_up>(2, 3).get() == 7);
  CHECK(fault_of<look_up>(3, 0) == Mentions{"writes at offset 12 of a local variable, which has 12 bytes"});
  CHECK(fault_of<look_up>(0, -1) == Mentions{"reads at offset -4 of a constant, which has 16 bytes"});
}

}  // namespace indices
