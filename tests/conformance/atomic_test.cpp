// Atomic updates.
#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>

#include "conformance/sizes.hpp"
#include "harness/tensors.hpp"

namespace atomics {

inline constexpr vcc::Axis<"Bin", 100> Bin;

[[device]] void histogram(View<const int, m<N>> values, View<int, m<Bin>> counts) {
  vcc::parallel_for(counts.extent(Bin), [&](Index bin) { counts(bin) = 0; });
  vcc::parallel_for(values.extent(N), [&](Index i) { vcc::atomic_add(counts(values(i) % 100), 1); });
}

[[device]] void keep_multiples_of_three(View<int, m<N>> kept, View<Index, m<>> count) {
  vcc::parallel_for(kept.extent(N), [&](Index i) {
    if (i % 3 == 0) kept(vcc::atomic_add(count(), 1)) = static_cast<int>(i);
  });
}

// Each tensor holds a sum, a minimum and a maximum.
template <class... Ts>
[[device]] void update_each(Index count, View<Ts, m<N>>... totals) {
  vcc::parallel_for(count, [&](Index i) {
    const auto update = [&]<class T>(View<T, m<N>> total) {
      const auto value = static_cast<T>(i % 101 + (std::is_unsigned_v<T> ? 100 : -50));
      if (i % 2000 == 0) vcc::atomic_add(total(0), 1);
      vcc::atomic_min(total(1), value);
      vcc::atomic_max(total(2), value);
    };
    (update(totals), ...);
  });
}

[[device]] std::array<float, 3> old_values(View<float, m<N>> cell) {
  return {vcc::atomic_add(cell(0), 2), vcc::atomic_max(cell(0), 10), vcc::atomic_min(cell(0), -1)};
}

[[device]] std::tuple<Index, int> update_locals(Index rows, Index columns) {
  Index visits = 0;
  int bins[4] = {};
  vcc::parallel_for(rows, [&](Index r) {
    vcc::parallel_for(columns, [&](Index) { vcc::atomic_add(visits, 1); });
    vcc::atomic_add(bins[r % 4], 1);
  });
  return {visits, bins[1]};
}

TEST_CASE("no update to a histogram is lost") {
  vcc::Context ctx;
  auto counts = ctx.alloc<int, m<Bin>>();
  for (const Index count : awkward_sizes) {
    launch<histogram>(upload(ctx, counting<int>(count)), counts);
    CHECK(cells(counts) == tabulate<int>(100, [&](Index bin) { return (count + 99 - bin) / 100; }));
  }
  launch<histogram>(upload(ctx, Ints(300'007, 7)), counts);
  CHECK(cells(counts).at(7) == 300'007);
}

TEST_CASE("atomic_add hands out each old value once") {
  vcc::Context ctx;
  auto kept = ctx.alloc<int, m<N>>(N(300'000));
  auto count = HostTensor<Index, m<>>::from_vector({0}).to_hbm(ctx);
  launch<keep_multiples_of_three>(kept, count);
  CHECK(cells(count).at(0) == 100'000);
  Ints found = cells(kept.slice(N, 0, 100'000));
  std::ranges::sort(found);
  CHECK(found == tabulate<int>(100'000, [](Index i) { return 3 * i; }));
}

template <class... Ts>
void check_updates() {
  vcc::Context ctx;
  std::tuple totals{upload(ctx, std::vector<Ts>{Ts(1), Ts(120), Ts(0)})...};
  std::apply([](auto&... total) { launch<update_each<Ts...>>(100'000, total...); }, totals);
  const auto check = []<class T>(const HbmTensor<T, m<N>>& total) {
    const int least = std::is_unsigned_v<T> ? 100 : -50;
    CHECK(cells(total) == std::vector{T(51), static_cast<T>(least), static_cast<T>(least + 100)});
  };
  std::apply([&](const auto&... total) { (check(total), ...); }, totals);
}

TEST_CASE("add, min and max work on integers of every width, signed or not") {
  check_updates<std::int8_t, std::uint8_t, std::int16_t, std::int32_t, std::uint32_t, std::int64_t>();
}

TEST_CASE("add, min and max work on every floating type") { check_updates<float, double, vcc::bf16, vcc::f16>(); }

TEST_CASE("each update returns the value before it") {
  vcc::Context ctx;
  auto cell = upload<float>(ctx, {5});
  CHECK(launch<old_values>(cell).get() == std::array<float, 3>{5, 7, 10});
  CHECK(cells(cell).at(0) == -1);
}

TEST_CASE("updates to a kernel's own locals are complete when the outermost loop ends") {
  CHECK(launch<update_locals>(4001, 67).get() == std::tuple{4001 * 67, 1000});
}

}  // namespace atomics
