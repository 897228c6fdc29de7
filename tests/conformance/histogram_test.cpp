// Atomic updates whose results are unused, which a compiler may gather in private tables.
#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/tensors.hpp"

namespace histograms {

inline constexpr vcc::Axis<"Bin"> Bin;

constexpr Index counts[] = {0, 1, 17, 4099, 300'007};

template <class T>
HbmTensor<T, m<Bin>> bins_of(vcc::Context& ctx, const std::vector<T>& values) {
  return HostTensor<T, m<Bin>>::from_vector(values, Bin(std::ssize(values))).to_hbm(ctx);
}

// `keys` may be negative: they count from bins(centre).
[[device]] void count_keys(View<const int, m<N>> keys, View<int, m<Bin>> bins, Index centre) {
  int* const middle = &bins(centre);
  vcc::parallel_for(keys.extent(N), [&](Index i) { vcc::atomic_add(middle[keys(i)], 1); });
}

TEST_CASE("a histogram is right for any number of bins, on both sides of the cell that it counts from") {
  vcc::Context ctx;
  for (const Index size : {1, 255, 4096, 4097, 20'011}) {
    for (const Index centre : {Index{0}, size / 2, size - 1}) {
      for (const Index count : counts) {
        INFO(size, " bins, centre ", centre, ", ", count, " keys");
        const Ints keys = tabulate<int>(count, [&](Index i) { return i / 3 * 7 % size - centre; });
        Ints expected = counting<int>(size);
        auto bins = bins_of(ctx, expected);
        launch<count_keys>(upload(ctx, keys), bins, centre);
        for (const int key : keys) ++expected[key + centre];
        CHECK(cells(bins) == expected);
      }
    }
  }
}

[[device]] void summarise(View<const float, m<N>> x, View<float, m<Bin>> sums, View<float, m<Bin>> lows,
                          View<float, m<Bin>> highs) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    if (!std::isnan(x(i))) vcc::atomic_add(sums(i % 5 * 2), x(i));
    vcc::atomic_min(lows(i % 5 * 2), x(i));
    vcc::atomic_max(highs(i % 5 * 2), x(i));
  });
}

TEST_CASE("floating updates reach their own bins, pass over NaN, and leave the other bins' bits alone") {
  vcc::Context ctx;
  for (const Index count : counts) {
    CAPTURE(count);
    const auto x = tabulate<float>(count, [](Index i) {
      return i % 11 == 3 ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(i % 37 - 18) / 4;
    });
    std::vector<float> sums(10, -0.0F);
    std::vector<float> lows = sums;
    std::vector<float> highs = sums;
    auto device_sums = bins_of(ctx, sums);
    auto device_lows = bins_of(ctx, lows);
    auto device_highs = bins_of(ctx, highs);
    launch<summarise>(upload(ctx, x), device_sums, device_lows, device_highs);
    for (Index i = 0; i < count; ++i) {
      if (std::isnan(x[i])) continue;
      const Index bin = i % 5 * 2;
      sums[bin] += x[i];
      lows[bin] = std::min(lows[bin], x[i]);
      highs[bin] = std::max(highs[bin], x[i]);
    }
    CHECK(cells(device_sums) == sums);
    CHECK(cells(device_lows) == lows);
    CHECK(cells(device_highs) == highs);
    for (const auto* bins : {&device_sums, &device_lows, &device_highs}) CHECK(std::signbit(cells(*bins).at(1)));
  }
}

[[device]] void count_twice(Index count, View<int, m<Bin>> ones, View<int, m<Bin>> tens) {
  vcc::parallel_for(count, [&](Index i) {
    vcc::atomic_add(ones(i & 3), 1);
    vcc::atomic_add(tens(i & 3), 10);
  });
}

TEST_CASE("two histograms may overlap") {
  vcc::Context ctx;
  auto bins = bins_of(ctx, Ints(6));
  launch<count_twice>(400'000, bins.slice(Bin, 0, 4), bins.slice(Bin, 2, 4));
  CHECK(cells(bins) == Ints{100'000, 100'000, 1'100'000, 1'100'000, 1'000'000, 1'000'000});
}

}  // namespace histograms
