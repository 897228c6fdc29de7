// Reductions.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <tuple>
#include <type_traits>

#include "conformance/sizes.hpp"
#include "harness/environment.hpp"
#include "harness/tensors.hpp"

namespace reductions {

constexpr float infinity = std::numeric_limits<float>::infinity();

template <class T>
[[device]] auto summarise(View<const T, m<N>> values) {
  const auto value = [&](Index i) { return values(i); };
  const Index count = values.extent(N);
  return std::tuple{vcc::reduce_sum(count, value), vcc::reduce_min(count, value), vcc::reduce_max(count, value)};
}

[[device]] Index count_even(Index count) {
  return vcc::reduce_sum(count, [](Index i) { return i % 2 == 0; });
}

[[device]] double dot(View<const double, m<N>> x, View<const double, m<N>> y) {
  return vcc::reduce_sum(x.extent(N), [&](Index i) { return x(i) * y(i); });
}

[[device]] std::tuple<std::uint32_t, double> product_and_sum(Index count) {
  const auto odd = [](Index i) { return static_cast<std::uint32_t>(2 * i + 1); };
  return {vcc::reduce(count, 1U, std::multiplies(), odd),
          vcc::reduce(count, 0, std::plus(), [](Index) { return 0.5; })};
}

[[device]] std::tuple<float, Index> first_largest(View<const float, m<N>> values) {
  using Best = std::tuple<float, Index>;
  const auto better = [](Best a, Best b) {
    const bool tie = std::get<0>(a) == std::get<0>(b);
    return (tie ? std::get<1>(a) < std::get<1>(b) : std::get<0>(a) > std::get<0>(b)) ? a : b;
  };
  return vcc::reduce(values.extent(N), Best{-infinity, -1}, better, [&](Index i) { return Best{values(i), i}; });
}

// Has padding and an array.
struct Census {
  bool any_negative;
  double total;
  std::int32_t by_parity[2];
};

[[device]] std::tuple<bool, double, int, int> take_census(View<const int, m<N>> values) {
  const auto merge = [](const Census& a, const Census& b) {
    return Census{a.any_negative || b.any_negative,
                  a.total + b.total,
                  {a.by_parity[0] + b.by_parity[0], a.by_parity[1] + b.by_parity[1]}};
  };
  const Census census = vcc::reduce(values.extent(N), Census{}, merge, [&](Index i) {
    Census one{values(i) < 0, static_cast<double>(values(i)), {}};
    one.by_parity[values(i) & 1] = 1;
    return one;
  });
  return {census.any_negative, census.total, census.by_parity[0], census.by_parity[1]};
}

[[device]] Index count_with_looping_merge(Index rows, Index count, Index parts) {
  const auto add = [&](Index a, Index b) {
    return a + vcc::reduce_sum(parts, [&](Index part) { return (b + part) / parts; });
  };
  return vcc::reduce(rows, Index{0}, add,
                     [&](Index) { return vcc::reduce(count, Index{0}, add, [](Index) { return Index{1}; }); });
}

[[device]] void sum_both_ways(View<const int, m<Row, Col>> x, View<Index, m<Row>> rows, View<Index, m<Col>> columns) {
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    rows(r) = vcc::reduce_sum(x.extent(Col), [&](Index c) { return Index{x(r, c)}; });
  });
  vcc::parallel_for(x.extent(Col), [&](Index c) {
    columns(c) = vcc::reduce(x.extent(Row), Index{0}, std::plus(), [&](Index r) { return x(r, c); });
  });
}

[[device]] int least_row_maximum(View<const int, m<Row, Col>> x) {
  return vcc::reduce_min(x.extent(Row),
                         [&](Index r) { return vcc::reduce_max(x.extent(Col), [&](Index c) { return x(r, c); }); });
}

[[device]] int subtract_mean(View<int, m<N>> values) {
  const Index count = values.extent(N);
  const auto mean = static_cast<int>(vcc::reduce_sum(count, [&](Index i) { return Index{values(i)}; }) / count);
  return vcc::reduce_max(count, [&](Index i) { return values(i) -= mean; });
}

[[device]] int halve_until_zero(View<int, m<N>> values) {
  for (int rounds = 0;; ++rounds) {
    if (!vcc::reduce_max(values.extent(N), [&](Index i) { return values(i) != 0; })) return rounds;
    vcc::parallel_for(values.extent(N), [&](Index i) { values(i) /= 2; });
  }
}

template <class T>
auto summary_of(const std::vector<T>& values) {
  vcc::Context ctx;
  return launch<summarise<T>>(upload(ctx, values)).get();
}

TEST_CASE("a sum, a minimum and a maximum take in every value") {
  vcc::Context ctx;
  for (const Index count : awkward_sizes) {
    if (count == 0) continue;
    CAPTURE(count);
    for (const Index place : {Index{0}, count / 2, count - 1}) {
      const auto values = upload(ctx, tabulate<int>(count, [&](Index i) { return i == place ? -9 : -2; }));
      const auto expected = std::tuple{-7 - 2 * count, -9, count == 1 ? -9 : -2};
      CHECK(launch<summarise<int>>(values).get() == expected);
    }
    const auto last = static_cast<float>(std::min<Index>(count - 1, 6) + 1);
    const auto reals = tabulate<float>(count, [](Index i) { return i % 7 + 1; });
    const float total = std::accumulate(reals.begin(), reals.end(), 0.0F);
    CHECK(launch<summarise<float>>(upload(ctx, reals)).get() == std::tuple{total, 1.0F, last});
  }
}

TEST_CASE("no values give the identity") {
  CHECK(summary_of<float>({}) == std::tuple{0.0F, infinity, -infinity});
  CHECK(summary_of<int>({}) == std::tuple{0, INT32_MAX, INT32_MIN});
  CHECK(launch<count_even>(-3).get() == 0);
  CHECK(launch<product_and_sum>(0).get() == std::tuple{1U, 0.0});
}

TEST_CASE("NaN propagates from any place") {
  for (const Index count : {1, 17, 100'003}) {
    for (const Index place : {Index{0}, count / 2, count - 1}) {
      const auto [sum, least, most] =
          summary_of(tabulate<float>(count, [&](Index i) { return i == place ? NAN : static_cast<float>(i % 5); }));
      CHECK(std::isnan(sum));
      CHECK(std::isnan(least));
      CHECK(std::isnan(most));
    }
  }
}

TEST_CASE("sums of narrow integers are Index, and of bf16 are float") {
  const auto bytes = summary_of(tabulate<std::uint8_t>(100'000, [](Index i) { return i % 2 == 0 ? 100 : 200; }));
  const auto halves = summary_of(std::vector<vcc::bf16>(1001, 1));
  static_assert(std::is_same_v<decltype(bytes), const std::tuple<Index, std::uint8_t, std::uint8_t>>);
  static_assert(std::is_same_v<decltype(halves), const std::tuple<float, vcc::bf16, vcc::bf16>>);
  CHECK(bytes == std::tuple{15'000'000, 100, 200});
  CHECK(halves == std::tuple{1001.0F, 1.0F, 1.0F});
  CHECK(launch<count_even>(100'001).get() == 50'001);
}

TEST_CASE("a sum that fits is right though a part of it overflows") {
  CHECK(std::get<0>(summary_of(tabulate<int>(100'000, [](Index i) { return i % 2 == 0 ? INT32_MAX : -INT32_MAX; }))) ==
        0);
}

TEST_CASE("one tensor may be both inputs of a sum") {
  vcc::Context ctx;
  const auto values = upload(ctx, counting<double>(1000));
  CHECK(launch<dot>(values, values).get() == 332'833'500.0);
}

TEST_CASE("reduce takes any operation, and does not cut values down to the identity's type") {
  for (const Index count : awkward_sizes) {
    std::uint32_t product = 1;
    for (Index i = 0; i < count; ++i) product *= static_cast<std::uint32_t>(2 * i + 1);
    CHECK(launch<product_and_sum>(count).get() == std::tuple{product, 0.5 * static_cast<double>(count)});
  }
}

TEST_CASE("reduce takes tuples") {
  vcc::Context ctx;
  for (const Index count : awkward_sizes) {
    const auto values = upload(ctx, tabulate<float>(count, [](Index i) { return i % 1000; }));
    const Index place = std::min<Index>(count - 1, 999);
    CHECK(launch<first_largest>(values).get() == std::tuple{count == 0 ? -infinity : static_cast<float>(place), place});
  }
}

TEST_CASE("reduce takes plain structs") {
  vcc::Context ctx;
  for (const Index count : awkward_sizes) {
    const auto values = upload(ctx, tabulate<int>(count, [](Index i) { return 100 - i; }));
    const Index total = 100 * count - count * (count - 1) / 2;
    CHECK(launch<take_census>(values).get() ==
          std::tuple{count > 101, static_cast<double>(total), (count + 1) / 2, count / 2});
  }
}

TEST_CASE("the operation of a reduce may hold a reduction") {
  for (const Index rows : {0, 1, 700}) CHECK(launch<count_with_looping_merge>(rows, 300, 5).get() == rows * 300);
}

TEST_CASE("reductions nest in parallel loops and in each other") {
  vcc::Context ctx;
  for (const Index rows : {1, 3, 517}) {
    for (const Index columns : {1, 19, 401}) {
      const auto x = counting_matrix<int>(ctx, rows, columns);
      auto by_row = ctx.alloc<Index, m<Row>>(Row(rows));
      auto by_column = ctx.alloc<Index, m<Col>>(Col(columns));
      launch<sum_both_ways>(x, by_row, by_column);
      CHECK(cells(by_row) ==
            tabulate<Index>(rows, [&](Index r) { return r * columns * columns + columns * (columns - 1) / 2; }));
      CHECK(cells(by_column) ==
            tabulate<Index>(columns, [&](Index c) { return c * rows + columns * rows * (rows - 1) / 2; }));
      CHECK(launch<least_row_maximum>(x).get() == columns - 1);
    }
  }
}

TEST_CASE("a reduction's result feeds later work, and its function runs once for each index") {
  vcc::Context ctx;
  auto values = upload(ctx, counting<int>(200'001));
  CHECK(launch<subtract_mean>(values).get() == 100'000);
  CHECK(cells(values) == tabulate<int>(200'001, [](Index i) { return i - 100'000; }));
}

TEST_CASE("a reduction may decide when a plain loop ends") {
  vcc::Context ctx;
  CHECK(launch<halve_until_zero>(upload(ctx, counting<int>((1 << 17) + 1))).get() == 18);
}

TEST_CASE("a floating sum has the same bits whatever the thread count, and wherever its tensor lies") {
  const auto values =
      tabulate<float>(700'001, [](Index i) { return static_cast<double>(i * 7919 % 10'007) / 3 - 1667; });
  std::vector<std::uint32_t> sums;
  for (const char* threads : {"1", "2", "3", "8"}) {
    const vcc::test::Setting setting("VCC_THREADS", threads);
    for (int run = 0; run < 2; ++run) sums.push_back(std::bit_cast<std::uint32_t>(std::get<0>(summary_of(values))));
  }
  CHECK(sums == std::vector(sums.size(), sums.front()));
}

}  // namespace reductions
