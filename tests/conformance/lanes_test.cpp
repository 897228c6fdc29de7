// Neighbouring iterations run together in the lanes of a vector. None of that may show.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <tuple>
#include <utility>

#include "conformance/sizes.hpp"
#include "harness/tensors.hpp"

namespace lanes {

using In = View<const int, m<N>>;
using Out = View<int, m<N>>;

constexpr int untouched = -7;
constexpr Index margin = 67;

// Between -500 and 500, with no pattern that a vector's width would follow.
Ints scattered(Index count) {
  return tabulate<int>(count, [](Index i) { return (i * i * 31 + i * 17) % 1001 - 500; });
}

// A formula gives cell `i` of `n` from x(0) ... x(n - 1), so the same text serves a kernel and a host loop.
template <class Formula>
[[device]] void apply(In x, Out y) {
  const Index n = x.extent(N);
  vcc::parallel_for(n, [&](Index i) { y(i) = Formula::at(x, i, n); });
}

template <class Formula>
void check_formula() {
  vcc::Context ctx;
  for (const Index n : awkward_sizes) {
    CAPTURE(n);
    const Ints x = scattered(n);
    const auto read = [&](Index i) { return x.at(static_cast<std::size_t>(i)); };
    auto y = upload(ctx, Ints(static_cast<std::size_t>(n + 2 * margin), untouched));
    launch<apply<Formula>>(upload(ctx, x), y.slice(N, margin, n));
    CHECK(cells(y) == tabulate<int>(n + 2 * margin, [&](Index i) {
            return i >= margin && i < margin + n ? Formula::at(read, i - margin, n) : untouched;
          }));
  }
}

struct GuardedDivision {
  static int at(const auto& x, Index i, Index n) {
    const int divisor = x(i) % 4;
    const int lowest = i % 2 == 0 ? std::numeric_limits<int>::min() : 1000;
    int result = 0;
    if (divisor != 0) result += 1000 / divisor + static_cast<int>((n << 33) % divisor);
    if (divisor != 0 && divisor != -1) result ^= lowest / divisor;
    // The same in every lane, and zero whenever no lane wants it.
    if (i < n - 16) result ^= static_cast<int>(1'000'000 / std::max<Index>(n - 16, 0));
    return result;
  }
};

struct GuardedLoads {
  static int at(const auto& x, Index i, Index n) {
    constexpr Index far = Index{1} << 44;
    int result = 0;
    if (x(i) > 500) result += x(i + far) + x(far) + x(-far - i);
    if (const Index other = x(i) > 0 ? x(i) : x(i) * far; other >= 0 && other < n) result += x(other);
    return result;
  }
};

struct Clamps {
  static int at(const auto& x, Index i, Index n) {
    return x(std::max<Index>(i - 1, 0)) + 3 * x(std::min(i + 2, n - 1)) + 5 * x(std::clamp<Index>(i - 20, 0, n - 1)) +
           7 * x(std::min(std::abs(i - 3), n - 1));
  }
};

struct BoundsTests {
  static int at(const auto& x, Index i, Index n) {
    int sum = i == 0 || i == n - 1 ? 1000 : 0;
    for (Index k = -(n % 23); k <= n % 23; ++k)
      if (i + k >= 0 && i + k < n) sum = sum % 1024 * 3 + x(i + k);
    return static_cast<std::size_t>(i - 5) < static_cast<std::size_t>(n / 2) ? sum + x(i - 5) : sum;
  }
};

struct IntIndices {
  static int at(const auto& x, Index i, Index n) {
    const int k = static_cast<int>(i);
    const int last = static_cast<int>(n) - 1;
    const unsigned before = static_cast<unsigned>(k) - 2U;
    return x(std::min(k + 1, last)) + 3 * x(last - k) + (before < static_cast<unsigned>(n) ? 5 * x(before) : 0);
  }
};

// Each of these wraps in the middle of some vector.
struct WrappingIndices {
  static int at(const auto& x, Index i, Index n) {
    const auto byte = static_cast<std::uint8_t>(i + 5);
    const auto word = static_cast<std::int32_t>(i + std::numeric_limits<std::int32_t>::max() - 37);
    const Index huge = i + (Index{1} << 31) - 41;
    return (byte < n ? x(byte) : 0) + static_cast<int>(Index{word} >> 20) +
           static_cast<int>(static_cast<double>(huge) - 0x1p31);
  }
};

struct Periodic {
  static int at(const auto& x, Index i, Index n) {
    return x((i + 1) % n) + 3 * x((i + n - 1) % n) + 5 * x((i + 40) % n) + 7 * x((2 * i + n) % n);
  }
};

struct ReversedAndInterleaved {
  static int at(const auto& x, Index i, Index n) {
    return x(n - 1 - i) + 3 * x(i / 2) + (2 * i + 1 < n ? 5 * x(2 * i + 1) : 0) + (3 * i < n ? 7 * x(3 * i) : 0);
  }
};

struct JumpIntoLoop {
  static int at(const auto& x, Index i, Index) {
    int value = x(i);
    int trips = value & 7;
    if (value % 3 == 0) goto middle;
    while (trips-- > 0) {
      value += 11;
    middle:
      value ^= trips;
      if (value % 13 == 0) return -value;
    }
    return value;
  }
};

struct ConstantTable {
  static constexpr std::int16_t primes[] = {2, 3, 5, 7, 11, 13, 17};
  static int at(const auto& x, Index i, Index) { return x(i) >= 0 && x(i) < 7 ? primes[x(i)] : primes[i % 7]; }
};

TEST_CASE("an idle lane does not divide") { check_formula<GuardedDivision>(); }
TEST_CASE("an idle lane does not load, however wild its address") { check_formula<GuardedLoads>(); }
TEST_CASE("clamped indices are right at both edges") { check_formula<Clamps>(); }
TEST_CASE("bounds tests are right at both edges") { check_formula<BoundsTests>(); }
TEST_CASE("int and unsigned indices are right") { check_formula<IntIndices>(); }
TEST_CASE("a narrow integer wraps in the lane where it should") { check_formula<WrappingIndices>(); }
TEST_CASE("periodic indices are right at both edges") { check_formula<Periodic>(); }
TEST_CASE("reversed and interleaved loads are right") { check_formula<ReversedAndInterleaved>(); }
TEST_CASE("some iterations may jump into the middle of a loop") { check_formula<JumpIntoLoop>(); }
TEST_CASE("each lane reads its own cell of a constant table") { check_formula<ConstantTable>(); }

[[device]] void store_where_positive(In x, Out y, Index offset) {
  const Index n = x.extent(N);
  vcc::parallel_for(n + 1000, [&](Index i) {
    if (i < n && x(i) > 0) y(n - 1 - i) = x(i);
    if (i >= offset && i - offset < n) y(i - offset) = 0;
  });
}

TEST_CASE("an idle lane does not store") {
  vcc::Context ctx;
  for (const Index n : awkward_sizes) {
    CAPTURE(n);
    const Ints x = scattered(n);
    Ints expected(static_cast<std::size_t>(n + 2 * margin), untouched);
    auto y = upload(ctx, expected);
    for (Index i = 0; i < n; ++i)
      if (x[i] > 0) expected[margin + n - 1 - i] = x[i];
    for (const Index offset : {Index{1} << 40, std::numeric_limits<Index>::max(), -(Index{1} << 62)}) {
      launch<store_where_positive>(upload(ctx, x), y.slice(N, margin, n), offset);
      CHECK(cells(y) == expected);
    }
  }
}

[[device]] void rotate_triples(In x, Out y) {
  vcc::parallel_for(x.extent(N) / 3, [&](Index i) {
    for (Index k = 0; k < 3; ++k) y(3 * i + k) = x(3 * i + (k + 1) % 3);
  });
}

TEST_CASE("interleaved stores leave the cells between and after them alone") {
  vcc::Context ctx;
  for (const Index n : awkward_sizes) {
    const Ints x = scattered(n);
    auto y = upload(ctx, Ints(x.size(), untouched));
    launch<rotate_triples>(upload(ctx, x), y);
    CHECK(cells(y) ==
          tabulate<int>(n, [&](Index i) { return i < n / 3 * 3 ? x[i / 3 * 3 + (i + 1) % 3] : untouched; }));
  }
}

[[device]] void follow(In x, Out y) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    if (x(i) < 0) return;
    vcc::require(x(i) < x.extent(N), "an index is out of range");
    y(i) = x(x(i));
  });
}

TEST_CASE("a require that fails in one lane fails the launch before that lane goes on, and in an idle lane does not") {
  vcc::Context ctx;
  for (const Index n : {1, 17, 131, 4099}) {
    auto y = ctx.alloc<int, m<N>>(N(n));
    const Ints good = tabulate<int>(n, [](Index i) { return i % 3 == 0 ? -1 : i; });
    CHECK(error_of([&] { launch<follow>(upload(ctx, good), y).get(); }) == "");
    for (const Index place : {Index{0}, n / 2, n - 1}) {
      Ints bad = good;
      bad[place] = std::numeric_limits<int>::max();
      CHECK(error_of([&] { launch<follow>(upload(ctx, bad), y).get(); }) == Mentions{"an index is out of range"});
    }
  }
}

[[device]] void divide_in_order(In x, Out y, int dividend, int divisor) {
  for (Index i = 0; i < x.extent(N); ++i) y(i) = x(i) > 0 ? x(i) + dividend / divisor : x(i);
}

TEST_CASE("a plain loop may divide the same two numbers in only some of its trips") {
  vcc::Context ctx;
  for (const Index n : awkward_sizes) {
    const Ints x = scattered(n);
    auto y = ctx.alloc<int, m<N>>(N(n));
    launch<divide_in_order>(upload(ctx, x), y, 1000, 7);
    CHECK(cells(y) == tabulate<int>(n, [&](Index i) { return x[i] > 0 ? x[i] + 142 : x[i]; }));
    launch<divide_in_order>(upload(ctx, Ints(x.size(), -1)), y, 1000, 0);
    CHECK(cells(y) == Ints(x.size(), -1));
  }
}

[[device]] void running_sums(View<int, m<Row, Col>> y) {
  int sums[67];
  for (Index r = 0; r < y.extent(Row); ++r)
    vcc::parallel_for(67, [&](Index c) { y(r, c) = sums[c] = r == 0 ? y(r, c) : sums[c] + y(r, c); });
}

TEST_CASE("a local array keeps its cells from one run of a parallel loop to the next") {
  vcc::Context ctx;
  auto y = counting_matrix<int>(ctx, 5, 67);
  launch<running_sums>(y);
  Ints expected = counting<int>(5 * 67);
  for (std::size_t i = 67; i < expected.size(); ++i) expected[i] += expected[i - 67];
  CHECK(cells(y) == expected);
}

[[device]] std::tuple<int, Index> first_minimum(In x) {
  using Best = std::tuple<int, Index>;
  return vcc::reduce(
      x.extent(N), Best{std::numeric_limits<int>::max(), -1},
      [](const Best& left, const Best& right) { return std::min(left, right); },
      [&](Index i) { return Best{x(i), i}; });
}

TEST_CASE("threads that reduce tuples share no temporaries") {
  vcc::Context ctx;
  constexpr Index n = 200'003;
  auto x = upload(ctx, scattered(n));
  for (int round = 1; round <= 100; ++round) {
    const Index place = Index{round} * 7919 * 13 % n;
    ctx.fill(x.slice(N, place, 1), -500 - round);
    REQUIRE(launch<first_minimum>(x).get() == std::tuple{-500 - round, place});
  }
}

using Tally = std::array<int, 8>;

template <Index... Places>
void double_positive_cells(Out x, std::integer_sequence<Index, Places...>) {
  ((x(Places) > 0 ? void(x(Places) *= 2) : void()), ...);
}

[[device]] Tally tally_then_branch(In x, Out later) {
  const auto add = [](Tally left, Tally right) {
    for (std::size_t k = 0; k < left.size(); ++k) left[k] += right[k];
    return left;
  };
  const Tally tally = vcc::reduce(x.extent(N), Tally{}, add, [&](Index i) {
    Tally one{};
    one[x(i) & 7] = 1;
    return one;
  });
  double_positive_cells(later, std::make_integer_sequence<Index, 40>());
  return tally;
}

TEST_CASE("a reduction's temporaries are each iteration's own, however much code follows it") {
  vcc::Context ctx;
  const Ints x = scattered(300'007);
  Tally expected{};
  for (const int value : x) ++expected[value & 7];
  auto later = upload(ctx, Ints(x.size()));
  const auto values = upload(ctx, x);
  for (int round = 0; round < 20; ++round) REQUIRE(launch<tally_then_branch>(values, later).get() == expected);
}

// All its values are small multiples of a power of two, so no step rounds.
template <class T>
T complex_formula(T x, Index i) {
  const std::complex<T> z(x, static_cast<T>(i % 5));
  const std::complex<T> w = (z * std::conj(z + T(1)) - z) / std::complex<T>(0, 2);
  return w.real() + 3 * w.imag() + std::norm(z);
}

template <class T>
[[device]] void apply_complex(View<T, m<N>> x) {
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) = complex_formula(x(i), i); });
}

TEST_CASE_TEMPLATE("complex arithmetic is right in every lane", T, float, double) {
  vcc::Context ctx;
  for (const Index n : awkward_sizes) {
    const Ints whole = scattered(n);
    auto x = upload(ctx, std::vector<T>(whole.begin(), whole.end()));
    launch<apply_complex<T>>(x);
    CHECK(cells(x) == tabulate<T>(n, [&](Index i) { return complex_formula(static_cast<T>(whole[i]), i); }));
  }
}

[[device]] void number(Out y) {
  vcc::parallel_for(y.extent(N), [&](Index i) { y(i) = static_cast<int>(i); });
}

TEST_CASE("an output too large for the cache is whole when the launch ends, wherever it starts") {
  vcc::Context ctx;
  constexpr Index n = (Index{16} << 20) / 4 + 37;
  auto y = ctx.alloc<int, m<N>>(N(n + margin));
  for (const Index begin : {0, 3}) {
    ctx.fill(y.view(), untouched);
    launch<number>(y.slice(N, begin, n));
    CHECK(cells(y) ==
          tabulate<int>(n + margin, [&](Index i) { return i >= begin && i < begin + n ? i - begin : untouched; }));
  }
}

}  // namespace lanes
