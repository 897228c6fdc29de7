// Where the threads of a GPU could disagree: a body that several run together, and control code on another processor.
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <tuple>

#include "harness/tensors.hpp"

namespace teams {

// One inner loop writes a local that the next reads backwards, and the body changes it in between.
[[device]] void mirror_rows(View<int, m<Row, Col>> x) {
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    std::array<int, 300> kept;
    const Index width = x.extent(Col);
    vcc::parallel_for(width, [&](Index c) { kept[static_cast<std::size_t>(c)] = x(r, c); });
    kept[0] += 1000;
    vcc::parallel_for(width, [&](Index c) { x(r, c) = kept[static_cast<std::size_t>(width - 1 - c)]; });
  });
}

// Each of these would happen once for each thread, or be seen by only one.
[[device]] void update_once(View<const int, m<Row, Col>> x, View<int, m<Row>> sums, View<int, m<N>> tickets) {
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    const int ticket = vcc::atomic_add(tickets(0), 1);
    sums(r) += 1;
    sums(r) += vcc::reduce_sum(x.extent(Col), [&](Index c) { return x(r, c) * sums(r) + ticket; });
    sums(r) -= ticket * static_cast<int>(x.extent(Col));
  });
}

[[device]] void check_then_look_up(View<const int, m<Row, Col>> x, View<const int, m<N>> table,
                                   View<int, m<Row>> sums) {
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    vcc::parallel_for(x.extent(Col), [&](Index c) { vcc::require(x(r, c) < table.extent(N), "no such entry"); });
    sums(r) = vcc::reduce_sum(x.extent(Col), [&](Index c) { return table(Index{x(r, c)} * x(r, c)); });
  });
}

[[device]] void check_all_then_look_up(View<const int, m<N>> x, View<int, m<N>> y) {
  vcc::parallel_for(x.extent(N), [&](Index i) { vcc::require(x(i) < x.extent(N), "no such cell"); });
  vcc::parallel_for(x.extent(N), [&](Index i) { y(i) = x(Index{x(i)} * x(i)); });
}

// A tie goes to whichever is merged first, and the whole row has to agree on which that was.
[[device]] void mark_any_largest(View<int, m<Row, Col>> x) {
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    using Place = std::tuple<int, int>;
    const Place best = vcc::reduce(
        x.extent(Col), Place{-1, -1}, [](Place a, Place b) { return std::get<0>(b) > std::get<0>(a) ? b : a; },
        [&](Index c) { return Place{x(r, c), static_cast<int>(c)}; });
    vcc::parallel_for(x.extent(Col), [&](Index c) { x(r, c) = c == std::get<1>(best) ? 1 : 0; });
  });
}

[[device]] int first_or(View<const int, m<N>> x, int otherwise) { return x.extent(N) > 0 ? x(0) : otherwise; }

[[device]] void spread_numbers(std::array<double, 150> numbers, View<double, m<N>> y) {
  vcc::parallel_for(y.extent(N), [=](Index i) {
    y(i) = std::apply([&](auto... number) { return static_cast<double>(i) + (... + number); }, numbers);
  });
}

[[device]] void add_to_first(View<const float, m<N>> x, View<float, m<Row>> sums, Index cell) {
  vcc::parallel_for(x.extent(N), [&](Index i) { sums(1) = vcc::atomic_add(sums(cell), x(i)) * 0; });
}

[[device]] void wide_arithmetic(View<const std::int64_t, m<N>> x, View<std::int64_t, m<N>> y) {
  __extension__ using Wide = __int128;
  vcc::parallel_for(x.extent(N), [&](Index i) {
    const Wide product = Wide{x(i)} * (x(i) ^ 0x5bd1e995) + (Wide{x(i) & 0xffff} << (i % 100));
    std::int64_t checked = 0;
    const bool overflows = __builtin_mul_overflow(x(i), i, &checked);
    const auto mixed = static_cast<std::int64_t>(product >> (i % 128)) ^ static_cast<std::int64_t>(product / (i + 3)) ^
                       static_cast<std::int64_t>(static_cast<double>(product) * 0x1p-70);
    y(i) = (product < Wide{x(i)} * 7 ? ~mixed : mixed) ^ (overflows ? i : checked);
  });
}

TEST_CASE("the loops inside an iteration see each other's writes to its locals") {
  vcc::Context ctx;
  for (const Index width : {1, 9, 40, 300}) {
    auto x = counting_matrix<int>(ctx, 13, width);
    launch<mirror_rows>(x);
    CHECK(cells(x) == tabulate<int>(13 * width, [&](Index i) {
            return i / width * width + width - 1 - i % width + (i % width == width - 1 ? 1000 : 0);
          }));
  }
}

TEST_CASE("an iteration with loops inside it makes each of its own writes once") {
  vcc::Context ctx;
  for (const Index width : {20, 700}) {
    auto sums = HostTensor<int, m<Row>>::from_vector(Ints(11, 1), Row(11)).to_hbm(ctx);
    auto tickets = upload(ctx, Ints{0});
    launch<update_once>(counting_matrix<int>(ctx, 11, width), sums, tickets);
    CHECK(cells(sums) == tabulate<int>(11, [&](Index r) { return 2 + width * (2 * r * width + width - 1); }));
    CHECK(cells(tickets) == Ints{11});
  }
}

TEST_CASE("nothing that a failed check guards goes on") {
  vcc::Context ctx;
  Ints places(600, 1);
  places[417] = 1'000'000;
  auto x = HostTensor<int, m<Row, Col>>::from_vector(places, Row(3), Col(200)).to_hbm(ctx);
  auto sums = ctx.alloc<int, m<Row>>(Row(3));
  CHECK(error_of([&] { launch<check_then_look_up>(x, upload(ctx, Ints{5, 6}), sums).get(); }) ==
        Mentions{"no such entry"});
  auto y = ctx.alloc<int, m<N>>(N(600));
  CHECK(error_of([&] { launch<check_all_then_look_up>(upload(ctx, places), y).get(); }) == Mentions{"no such cell"});
  launch<check_all_then_look_up>(upload(ctx, Ints(600, 1)), y);
  CHECK(cells(y) == Ints(600, 1));
}

TEST_CASE("a reduction has one result, even where the order of merging decides it") {
  vcc::Context ctx;
  for (const Index width : {31, 1000}) {
    auto x = HostTensor<int, m<Row, Col>>::from_vector(Ints(5 * static_cast<std::size_t>(width), 7), Row(5), Col(width))
                 .to_hbm(ctx);
    launch<mark_any_largest>(x);
    const Ints marks = cells(x);
    for (Index r = 0; r < 5; ++r)
      CHECK(std::accumulate(marks.begin() + r * width, marks.begin() + (r + 1) * width, 0) == 1);
  }
}

TEST_CASE("a result may come from a tensor or from an argument") {
  vcc::Context ctx;
  CHECK(launch<first_or>(upload(ctx, Ints{4}), 9).get() == 4);
  CHECK(launch<first_or>(upload(ctx, Ints{}), 9).get() == 9);
}

TEST_CASE("a loop may use more than a kilobyte of the kernel's values") {
  vcc::Context ctx;
  std::array<double, 150> numbers{};
  std::iota(numbers.begin(), numbers.end(), 1.0);
  auto y = ctx.alloc<double, m<N>>(N(70));
  launch<spread_numbers>(numbers, y);
  CHECK(cells(y) == tabulate<double>(70, [](Index i) { return 11325 + i; }));
}

TEST_CASE("an atomic sum keeps subnormal numbers") {
  vcc::Context ctx;
  constexpr float tiny = std::numeric_limits<float>::denorm_min();
  auto sums = HostTensor<float, m<Row>>::from_vector({tiny, 0}, Row(2)).to_hbm(ctx);
  launch<add_to_first>(upload(ctx, std::vector{2 * tiny}), sums, 0);
  launch<add_to_first>(upload(ctx, std::vector{0.0F}), sums, 0);
  CHECK(cells(sums)[0] == 3 * tiny);
}

TEST_CASE("128-bit integers work inside a parallel loop") {
  const auto values =
      tabulate<std::int64_t>(300, [](Index i) { return static_cast<std::uint64_t>(i) * 0x9e3779b97f4a7c15; });
  const auto results_on = [&](vcc::Context ctx) {
    auto y = ctx.alloc<std::int64_t, m<N>>(N(300));
    launch<wide_arithmetic>(upload(ctx, values), y);
    return cells(y);
  };
  CHECK(results_on(vcc::Context()) == results_on(vcc::Context("cpu")));
}

}  // namespace teams
