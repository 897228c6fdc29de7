// Iterations that touch one cell.
#include <algorithm>
#include <random>

#include "runtime/check/faults.hpp"

namespace races {

using Ints1 = View<int, m<N>>;
using Input = View<const int, m<N>>;

const std::string loop_line = line(4);
const std::string read_line = line(4);
const std::string write_line = line(4);
[[device]] void gather(Input from, Ints1 to, Input places) {
  vcc::parallel_for(to.extent(N), [&](Index i) {
    const int value = from(places(i));
    to(i) = value;
  });
}

TEST_CASE("a race through overlapping arguments names both iterations, lines and parameters") {
  vcc::Context ctx;
  auto x = upload(ctx, counting<int>(4));
  auto y = upload(ctx, counting<int>(4));
  CHECK(fault_of<gather>(x, y, upload(ctx, Ints{3, 3, 3, 3})) == "");
  CHECK(fault_of<gather>(x, x, upload(ctx, Ints{0, 1, 2, 3})) == "");
  CHECK(fault_of<gather>(x, x, upload(ctx, Ints{0, 3, 2, 0})) ==
        read_line + "23: race in the parallel loop at " + loop_line +
            "3: iteration 3 reads 'from' at (N=0), which iteration 0 writes through 'to' at " + write_line +
            "11 (launch of races::gather)");
  CHECK(fault_of<gather>(y, y, upload(ctx, Ints{0, 2, 2, 3})) ==
        Mentions{write_line + "11: race", "iteration 2 writes 'to' at (N=2), which iteration 1 reads", read_line});
}

const std::string directed_line = line(4);
[[device]] int scatter(const int* places, int* to, int count) {
  int total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < count; ++i) total += to[places[i]] = i;
  return total;
}

TEST_CASE("an OpenMP directive's word is tested, and a pointer ends with its container") {
  Ints to(3);
  CHECK(fault_of<scatter>(Ints{2, 0, 1}, to, 3) == "");
  CHECK(fault_of<scatter>(Ints{2, 0, 2}, to, 3) == Mentions{directed_line, "race", "iteration 2 writes 'to'"});
  CHECK(fault_of<scatter>(Ints{2, 0, 3}, to, 3) == Mentions{directed_line, "'to'", "out of range"});
}

TEST_CASE("the racing write does not happen") {
  vcc::Context ctx;
  auto x = upload(ctx, counting<int>(4));
  CHECK(fault_of<gather>(x.slice(N, 1, 3), x.slice(N, 0, 3), upload(ctx, Ints{0, 1, 2})) ==
        Mentions{"iteration 1 writes 'to' at (N=1), which iteration 0 reads through 'from'"});
  CHECK(cells(x) == Ints{1, 1, 2, 3});
}

TEST_CASE("two tensors that share the same host memory overlap") {
  vcc::Context ctx;
  auto host = HostTensor<int, m<N>>::from_vector({1, 2}, N(2));
  auto x = ctx.share(host);
  auto y = ctx.share(host);
  CHECK(fault_of<gather>(x, y, upload(ctx, Ints{1, 0})) == Mentions{"race", "iteration 1 reads 'from' at (N=0)"});
}

[[device]] void fold_columns(View<int, m<Row, Col>> grid, Index width) {
  vcc::parallel_for(grid.extent(Row), grid.extent(Col), [&](Index r, Index c) { grid(r, r == 2 ? c % width : c) = 1; });
}

TEST_CASE("two writes of the same value are a race, and iterations have all their indices") {
  vcc::Context ctx;
  auto grid = ctx.alloc<int, m<Row, Col>>(Row(3), Col(5));
  CHECK(fault_of<fold_columns>(grid, 5) == "");
  CHECK(fault_of<fold_columns>(grid, 3) ==
        Mentions{"iteration (2, 3) writes 'grid' at (Row=2, Col=0), which iteration (2, 0) writes"});
}

enum Action : int { Nothing, Read, Write, Update };

// Each of `script`'s rows is an outer iteration, which acts before, inside and after a loop over the middle columns.
const std::string outer_line = line(10);
const std::string inner_line = line(11);
[[device]] void play(View<const int, m<Row, Col>> script, Ints1 cell) {
  const Index last = script.extent(Col) - 1;
  const auto act = [&](int action) {
    if (action == Read) vcc::require(cell(0) >= 0, "the cell is never negative");
    if (action == Write) cell(0) = 1;
    if (action == Update) vcc::atomic_add(cell(0), 1);
  };
  act(Write);
  vcc::parallel_for(script.extent(Row), [&](Index r) {
    act(script(r, 0));
    vcc::parallel_for(last - 1, [&](Index c) { act(script(r, c + 1)); });
    act(script(r, last));
  });
  act(Read);
}

std::string play_script(vcc::Context& ctx, const Ints& script, Index columns) {
  return fault_of<play>(
      HostTensor<int, m<Row, Col>>::from_vector(script, Row(std::ssize(script) / columns), Col(columns)).to_hbm(ctx),
      ctx.alloc<int, m<N>>(N(1)));
}

TEST_CASE("a race is blamed on the loop where the two iterations part") {
  vcc::Context ctx;
  CHECK(play_script(ctx, {0, 0, 0, 0, 0, Write, Read, 0}, 4) ==
        Mentions{"loop at " + inner_line, "iteration 1 reads", "iteration 0 writes"});
  CHECK(play_script(ctx, {0, 0, 0, 0, 0, 0, Update, 0, 0, 0, 0, 0, 0, 0, 0, Read}, 4) ==
        Mentions{"loop at " + outer_line, "iteration 3 reads", "iteration 1 atomically updates"});
}

TEST_CASE("in nested loops, exactly the pairs of accesses that may run at once and do not commute are races") {
  constexpr Index columns = 5;
  vcc::Context ctx;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same scripts each time
  int racy = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const Ints script = tabulate<int>(3 * columns, [&](Index) { return random() % 5 == 0 ? 1 + random() % 3 : 0; });
    const auto is_inner = [](Index place) { return place % columns != 0 && place % columns != columns - 1; };
    bool expected = false;
    for (Index a = 0; a < std::ssize(script); ++a)
      for (Index b = 0; b < a; ++b)
        expected |= (a / columns != b / columns || (is_inner(a) && is_inner(b))) && script[a] != Nothing &&
                    script[b] != Nothing && (script[a] != script[b] || script[a] == Write);
    CAPTURE(script);
    REQUIRE((play_script(ctx, script, columns) == Mentions{"race"}) == expected);
    racy += expected ? 1 : 0;
  }
  CHECK(racy > 500);
  CHECK(racy < 1500);
}

[[device]] int sum_and_note(Input x, Ints1 note) {
  return vcc::reduce_sum(x.extent(N), [&](Index i) { return note(x(i)) = 1; });
}

TEST_CASE("the iterations of a reduction may race, but not on its total") {
  vcc::Context ctx;
  auto note = ctx.alloc<int, m<N>>(N(3));
  CHECK(launch<sum_and_note>(upload(ctx, Ints{2, 0, 1}), note).get() == 3);
  CHECK(fault_of<sum_and_note>(upload(ctx, Ints{2, 0, 2}), note) == Mentions{"iteration 2 writes 'note' at (N=2)"});
}

[[device]] void scatter_bytes(vcc::Context& ctx, Input places) {
  auto scratch = ctx.alloc<std::uint8_t, m<N>>(N(places.extent(N)));
  vcc::parallel_for(places.extent(N), [&](Index i) { scratch.view()(places(i)) = 1; });
}

TEST_CASE("a scratch tensor is checked cell by cell") {
  vcc::Context ctx;
  CHECK(fault_of<scatter_bytes>(ctx, upload(ctx, Ints{1, 0, 2})) == "");
  CHECK(fault_of<scatter_bytes>(ctx, upload(ctx, Ints{1, 0, 1})) ==
        Mentions{"iteration 2 writes the tensor allocated at", "at (N=1), which iteration 0 writes"});
}

[[device]] int most_common(View<const int, m<Row, Col>> x, bool atomically) {
  return vcc::reduce_max(x.extent(Row), [&](Index r) {
    int counts[4] = {};
    vcc::parallel_for(x.extent(Col), [&](Index c) {
      if (atomically) {
        vcc::atomic_add(counts[x(r, c)], 1);
      } else {
        counts[x(r, c)] += 1;
      }
    });
    return *std::max_element(counts, counts + 4);
  });
}

TEST_CASE("a captured array is shared by the loop that captures it, and not by the loop that declares it") {
  vcc::Context ctx;
  auto x = HostTensor<int, m<Row, Col>>::from_vector({0, 1, 2, 3, 1, 3}, Row(2), Col(3)).to_hbm(ctx);
  CHECK(launch<most_common>(x, true).get() == 2);
  CHECK(launch<most_common>(x.slice(Col, 0, 2), false).get() == 1);
  CHECK(fault_of<most_common>(x, false) ==
        Mentions{"iteration 2 reads a captured variable at offset 12, which iteration 0 writes"});
}

}  // namespace races
