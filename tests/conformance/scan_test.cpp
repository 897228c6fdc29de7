// Scans and sorts, beside the standard library's on seeded data.
#include <cmath>
#include <numeric>
#include <random>

#include "harness/environment.hpp"
#include "host_memory.hpp"

namespace scans {

// Around a chunk of each kind of device, and on native past a round of them.
std::vector<Index> sizes() {
  std::vector<Index> all{0, 1, 2, 63, 64, 65, 1025, 4096, 4097, 12'289};
  if (is_native()) all.push_back(1'100'003);
  return all;
}

template <class T>
std::vector<T> drawn(Index size, std::uint64_t distinct) {
  std::mt19937_64 random(static_cast<std::uint64_t>(size));
  return tabulate<T>(size, [&](Index) { return static_cast<std::int64_t>(random() % distinct - distinct / 2); });
}

template <class T>
[[device]] auto in_place(std::span<T> x) {
  return vcc::prefix_sum(
      x.size(), [&](Index i) { return x[i]; }, [&](Index i, auto before) { x[i] = static_cast<T>(before); });
}

TEST_CASE_TEMPLATE("a prefix sum in place is the standard library's", T, std::int8_t, std::uint32_t, std::int64_t,
                   float, double) {
  for (const Index size : sizes()) {
    std::vector<T> x = drawn<T>(size, 19), wanted = x;
    using Sum = decltype(in_place<T>(x));
    const Sum total = std::accumulate(x.begin(), x.end(), Sum{});
    std::exclusive_scan(x.begin(), x.end(), wanted.begin(), Sum{});
    CAPTURE(size);
    CHECK(launch<in_place<T>>(x).get() == total);
    CHECK(x == wanted);
  }
}

TEST_CASE("a NaN spoils every sum after it, and none before") {
  std::vector<float> x(9000, 1);
  x[5000] = std::nanf("");
  CHECK(std::isnan(launch<in_place<float>>(x).get()));
  CHECK(x[5000] == 5000);
  CHECK(std::ranges::count_if(x, [](float sum) { return std::isnan(sum); }) == 3999);
}

TEST_CASE("a floating-point scan has the same bits on any number of threads" * doctest::skip(!is_native())) {
  const auto sums_on = [](std::uint32_t cores) {
    const vcc::test::Setting threads("VCC_THREADS", std::to_string(cores));
    std::vector<float> x = tabulate<float>(300'000, [](Index i) { return 1.0 / (1 + hashed(i, 999)); });
    vcc::Context().launch<in_place<float>>(x);
    return x;
  };
  CHECK(sums_on(1) == sums_on(5));
}

using Square = std::array<std::uint32_t, 4>;

inline Square times(Square a, Square b) {
  return {a[0] * b[0] + a[1] * b[2], a[0] * b[1] + a[1] * b[3], a[2] * b[0] + a[3] * b[2], a[2] * b[1] + a[3] * b[3]};
}

[[device]] Square fractions(std::span<const std::uint32_t> terms, std::span<Square> products, Index first) {
  return vcc::exclusive_scan(
      vcc::Range{first, terms.size()}, Square{1, 0, 0, 1}, times, [&](Index i) { return Square{terms[i], 1, 1, 0}; },
      [&](Index i, Square before) { products[i] = before; });
}

TEST_CASE("a scan of matrices keeps their order") {
  for (const Index size : sizes()) {
    const auto terms = drawn<std::uint32_t>(size, 1000);
    std::vector<Square> products(size), wanted(size);
    Square total{1, 0, 0, 1};
    for (Index i = 2; i < size; ++i) wanted[i] = std::exchange(total, times(total, {terms[i], 1, 1, 0}));
    CAPTURE(size);
    CHECK((launch<fractions>(terms, products, 2).get() == total));
    CHECK((products == wanted));
  }
}

[[device]] int keep_positive(std::span<const int> x, std::span<int> kept) {
  return vcc::prefix_sum(
      x.size(), [&](Index i) { return x[i] > 0 ? 1 : 0; },
      [&](Index i, int place) {
        if (x[i] > 0) kept[place] = x[i];
      });
}

TEST_CASE("compaction keeps the order, and writes nothing past its end") {
  for (const Index size : sizes()) {
    const Ints x = drawn<int>(size, 99);
    Ints kept(size, -1), wanted = kept;
    const auto count = std::ranges::copy_if(x, wanted.begin(), [](int each) { return each > 0; }).out - wanted.begin();
    CHECK(launch<keep_positive>(x, kept).get() == count);
    CHECK(kept == wanted);
  }
}

[[device]] void running_maxima(View<int, m<Row, Col>> x) {
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    vcc::exclusive_scan(
        x.extent(Col), -1, [](int a, int b) { return std::max(a, b); }, [&](Index c) { return x(r, c); },
        [&](Index c, int before) { x(r, c) = before; });
  });
}

TEST_CASE("a scan nests in a parallel loop") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 37, 70);
  launch<running_maxima>(x);
  CHECK(cells(x) == tabulate<int>(Index{37} * 70, [](Index i) { return i % 70 == 0 ? -1 : i - 1; }));
}

template <class T>
[[device]] void sort_with_places(vcc::Context& ctx, std::span<T> keys, std::span<int> places) {
  vcc::sort_by_key(ctx, keys, places);
}

template <class T>
void check_sort(std::vector<T> keys) {
  const auto is_nan = [](T key) { return std::isnan(static_cast<double>(key)); };
  Ints places = counting<int>(std::ssize(keys)), wanted = places;
  const auto is_before = [&](int i, int j) { return !is_nan(keys[i]) && (is_nan(keys[j]) || keys[i] < keys[j]); };
  std::ranges::sort(wanted, [&](int i, int j) { return is_before(i, j) || (!is_before(j, i) && i < j); });
  const auto sorted = tabulate<T>(std::ssize(keys), [&](Index i) { return keys[wanted[i]]; });
  vcc::Context ctx;
  launch<sort_with_places<T>>(ctx, keys, places);
  CHECK(places == wanted);
  CHECK(std::ranges::equal(std::as_bytes(std::span(keys)), std::as_bytes(std::span(sorted))));
}

TEST_CASE_TEMPLATE("a sort by key is stable, with NaN last and the zeros equal", T, std::int8_t, std::uint16_t, int,
                   std::uint64_t, vcc::f16, float, double) {
  for (const Index size : {Index{0}, Index{1}, Index{2}, Index{1025}, many() / 8}) {
    for (const std::uint64_t distinct : {std::uint64_t{1}, std::uint64_t{300}, ~std::uint64_t{0}}) {
      std::vector<T> keys = drawn<T>(size, distinct);
      if constexpr (!std::is_integral_v<T>) {
        const std::array odd{std::nanf(""), -std::nanf(""), HUGE_VALF, -HUGE_VALF, 0.0F, -0.0F, 1e-7F, -0.5F};
        for (Index i = 0; i < size; i += 3) keys[i] = odd[hashed(i, odd.size())];
      }
      CAPTURE(size);
      CAPTURE(distinct);
      check_sort(keys);
    }
  }
}

[[device]] void sort_column(vcc::Context& ctx, View<int, m<Row, Col>> x) { vcc::sort(ctx, x.at(Col, 1)); }

TEST_CASE("a sort takes a view with gaps, and leaves them alone") {
  vcc::Context ctx;
  auto x = HostTensor<int, m<Row, Col>>::from_vector({1, 9, 2, -8, 3, 7}, Row(3), Col(2)).to_hbm(ctx);
  launch<sort_column>(ctx, x);
  CHECK(cells(x) == Ints{1, -8, 2, 7, 3, 9});
}

TEST_CASE("keys and values of different sizes are an error") {
  vcc::Context ctx;
  Ints keys(3), places(2);
  CHECK(error_of([&] { launch<sort_with_places<int>>(ctx, keys, places); }) == Mentions{"3 keys", "2 values"});
}

}  // namespace scans
