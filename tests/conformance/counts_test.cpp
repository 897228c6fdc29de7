// Ranges, and loops of up to six indices.
#include "host_memory.hpp"

namespace counts {

using vcc::Range;

[[device]] void visit(std::span<int> marks, int from, int to) {
  const auto mark = [&](Index place) { vcc::atomic_add(marks[place], static_cast<int>(place)); };
  vcc::parallel_for(Range{from, to}, [&](Index i) { mark(i + 10); });
  vcc::parallel_for(3, Range{from, to}, [&](Index i, Index j) { mark(i * 100 + j + 10); });
  vcc::parallel_for(Range{from, to}, Range{from, to}, 2, Range{-1, 2},
                    [&](Index a, Index b, Index c, Index d) { mark((a + 10) * 40 + (b + 10) + c * 7 + d + 1); });
  vcc::parallel_for(2, Range{1, 3}, 3U, Range{from, to}, std::size_t{2}, 17,
                    [&](Index a, Index b, Index c, Index d, Index e, Index f) {
                      mark(a * 1000 + b * 300 + c * 90 + (d + 10) * 3 + e + f * 5);
                    });
}

TEST_CASE("a loop over ranges visits each of their indices once") {
  Ints wanted(4000);
  const auto mark = [&](int place) { wanted[place] += place; };
  for (int i = -4; i < 21; ++i) {
    for (int row = 0; row < 4; ++row) mark(row % 3 * 100 + i + 10);
    for (int rest = 0; rest < 25 * 6; ++rest) mark((i + 10) * 40 + rest / 6 + 6 + rest % 2 * 7 + rest % 3);
    for (int rest = 0; rest < 24 * 17; ++rest)
      mark(rest % 2 * 1000 + (rest / 2 % 2 + 1) * 300 + rest / 4 % 3 * 90 + (i + 10) * 3 + rest / 12 % 2 +
           rest / 24 * 5);
  }
  Ints marks(4000);
  launch<visit>(marks, -4, 21);
  CHECK(marks == wanted);
}

TEST_CASE("two ranges that run backwards are still empty") {
  Ints marks(4000);
  launch<visit>(marks, 5, 2);
  CHECK(marks == Ints(4000));
}

[[device]] std::tuple<Index, float, float, std::array<int, 2>> combine(Index end) {
  const Range some{-2, end};
  const auto height = [](Index i, Index j) { return static_cast<float>(i * j); };
  using Pair = std::array<int, 2>;
  const Pair both = vcc::reduce(
      some, 3, Pair{}, [](Pair a, Pair b) { return Pair{a[0] + b[0], a[1] | b[1]}; },
      [](Index i, Index j) { return Pair{1, 1 << (i + j + 2)}; });
  return {
      vcc::reduce_sum(some, 2, Range{1, 3}, 2, 2, 5, [](auto... is) { return static_cast<std::int8_t>((is + ...)); }),
      vcc::reduce_max(some, some, height), vcc::reduce_min(some, 4, height), both};
}

TEST_CASE("reductions take ranges and several counts") {
  const auto [sum, highest, lowest, both] = launch<combine>(4).get();
  CHECK(sum == 480 * 11 / 2);
  CHECK(highest == 9);
  CHECK(lowest == -6);
  CHECK((both == std::array{18, 255}));
  CHECK(std::get<1>(launch<combine>(-7).get()) == -std::numeric_limits<float>::infinity());
}

[[device]] int ends(View<const int, m<N>> x) { return x[0] * 100 + x[x.size() - 1]; }

TEST_CASE("a view of one axis has a size and a subscript") {
  vcc::Context ctx;
  CHECK(launch<ends>(counting_matrix<int>(ctx, 3, 4).at(Col, 1).rename(Row, N)).get() == 109);
}

}  // namespace counts
