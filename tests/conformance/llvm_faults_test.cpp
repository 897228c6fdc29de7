// A reduced kernel for each fault of LLVM 22 that vcc steers round, and that shows on a device. docs/llvm-faults.md
// lists them. Each kernel is also an ordinary function, which the `cpu` runs check against the same expected values.
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "harness/tensors.hpp"

namespace llvm_faults {

template <class T>
using Line = View<T, m<N>>;

constexpr Index size = 256;

template <class T>
std::vector<T> filled(T value) {
  return std::vector<T>(size, value);
}

// InstCombine

[[device]] void swap_in_lanes(Line<int> x, Line<int> slot) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    int value = x(i);
    if (value > 0) std::swap(value, slot(i));
    x(i) = value;
  });
}

[[device]] void swap_in_order(Line<int> x, Line<int> slot) {
  for (Index i = 0; i < x.extent(N); ++i) {
    int value = x(i);
    if (value > 0) value = std::exchange(slot(i), value);
    x(i) = value;
  }
}

template <auto Kernel>
void check_swap() {
  vcc::Context ctx;
  auto x = upload(ctx, tabulate<int>(size, [](Index i) { return i % 3 * 5; }));
  auto slot = upload(ctx, filled(1));
  launch<Kernel>(x, slot);
  CHECK(cells(x) == tabulate<int>(size, [](Index i) { return i % 3 != 0; }));
  CHECK(cells(slot) == tabulate<int>(size, [](Index i) { return i % 3 == 0 ? 1 : i % 3 * 5; }));
}

TEST_CASE("a swap under a condition gives the cell's old value (215453)") {
  check_swap<swap_in_lanes>();
  check_swap<swap_in_order>();
}

[[device]] void clamp_at_zero(Line<const float> x, Line<double> above, Line<float> below) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    above(i) = x(i) < 0 ? 0.0 : double{x(i)};
    below(i) = x(i) < 0 ? x(i) : 0.0F;
  });
}

TEST_CASE("a choice against zero keeps the sign of a zero (157254, 210077)") {
  vcc::Context ctx;
  auto above = upload(ctx, filled(1.0));
  auto below = upload(ctx, filled(1.0F));
  launch<clamp_at_zero>(upload(ctx, filled(-0.0F)), above, below);
  CHECK(std::signbit(cells(above)[100]));
  CHECK(!std::signbit(cells(below)[100]));
}

// The loop vectorizer

template <class Counter>
[[device]] void apply_gains(Line<const int> x, Line<int> y, std::array<int, 4> gains) {
  for (Counter i = 0; i < x.extent(N); ++i) y(i) = x(i) * gains[i % 4];  // NOLINT(bugprone-too-small-loop-variable)
}

[[device]] void fold_by_four(Line<const int> x, Line<int> sums) {
  for (unsigned i = 0; i < x.extent(N); ++i) sums(i % 4) += x(i);  // NOLINT(bugprone-too-small-loop-variable)
}

TEST_CASE_TEMPLATE("an index that wraps is not taken for a linear one (215690)", Counter, unsigned, std::uint16_t,
                   int) {
  vcc::Context ctx;
  const auto x = upload(ctx, filled(2));
  auto y = upload(ctx, filled(0));
  launch<fold_by_four>(x, y);
  CHECK(cells(y) == tabulate<int>(size, [](Index i) { return i < 4 ? size / 2 : 0; }));
  launch<apply_gains<Counter>>(x, y, std::array{1, 2, 3, 4});
  CHECK(cells(y) == tabulate<int>(size, [](Index i) { return 2 * (i % 4 + 1); }));
}

[[device]] std::tuple<int, Index> walk_to(Line<const int> x, Index last) {
  int hash = 0;
  Index at = 0;
  bool more = true;
  do {
    more = at < last;
    hash ^= x(at);
    at += more ? 1 : 0;
  } while (more);
  return {hash, at};
}

TEST_CASE("a counter that the loop's condition steps stands still on the last trip (205799)") {
  vcc::Context ctx;
  CHECK(std::get<1>(launch<walk_to>(upload(ctx, filled(1)), 127).get()) == 127);
}

template <int Fields>
[[device]] double scale_records(Line<const double> x, Line<double> y, Index records) {
  double first_field = 0;
  for (Index i = 0; i < records; ++i) {
    for (int field = 0; field < Fields; ++field) y(Fields * i + field) = x(Fields * i + field) * 3;
    first_field = x(Fields * i) * 3;
  }
  return first_field;
}

TEST_CASE("a field of the last record is still that field after the loop (195729)") {
  vcc::Context ctx;
  const auto x = upload(ctx, counting<double>(size));
  auto y = upload(ctx, filled(0.0));
  CHECK(launch<scale_records<2>>(x, y, 32).get() == 31 * 2 * 3);
  CHECK(launch<scale_records<4>>(x, y, 32).get() == 31 * 4 * 3);
}

[[device]] void quotient_where_set(Line<const int> flags, Line<int> y, int dividend, int divisor) {
  for (Index i = 0; i < y.extent(N); ++i) y(i) = flags(i) != 0 ? dividend / divisor : 1;
}

TEST_CASE("a division of invariants under a condition reaches each lane that wants it") {
  vcc::Context ctx;
  auto y = upload(ctx, filled(0));
  launch<quotient_where_set>(upload(ctx, tabulate<int>(size, [](Index i) { return i % 2; })), y, 42, 6);
  CHECK(cells(y) == tabulate<int>(size, [](Index i) { return i % 2 != 0 ? 7 : 1; }));
}

// x86-64

[[device]] void fixed_point_product(Line<const std::int16_t> x, Line<const std::int16_t> y, Line<std::int16_t> product,
                                    Line<std::int16_t> power) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    const std::int64_t left = x(i), right = y(i);
    product(i) = static_cast<std::int16_t>(left * right >> 20);
    power(i) = static_cast<std::int16_t>((left * left + right * right) >> 17);
  });
}

TEST_CASE("the high part of a product of 16-bit numbers keeps its sign (219996)") {
  vcc::Context ctx;
  auto product = upload(ctx, filled<std::int16_t>(0)), power = upload(ctx, filled<std::int16_t>(0));
  launch<fixed_point_product>(upload(ctx, filled<std::int16_t>(-20000)), upload(ctx, filled<std::int16_t>(10000)),
                              product, power);
  CHECK(cells(product) == filled<std::int16_t>(-191));
}

// The early way out needs every register that a callee may use without a frame, and the rest needs those values too.
[[device]] Index late_frame(Index a, Index b, Index c, Index d, Index e, Index f, Index g) {
  if (a == b || b == c || c == d || d == e || e == f || f == g) return 0;
  std::array<int, 9000> table;
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = static_cast<int>(i);
  return table[a] + 10 * table[b] + 100 * table[c] + 1000 * table[d] + 10'000 * table[e] + 100'000 * table[f] +
         1'000'000 * table[g];
}

TEST_CASE("the probes of a large frame overwrite no register") {
  CHECK(launch<late_frame>(1, 2, 3, 4, 5, 6, 7).get() == 7654321);
}

// The wide result leaves the bytes few lanes.
[[device]] void multiply_thirds_backwards(Line<std::uint8_t> x, Line<std::uint64_t> y) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    const auto third = static_cast<std::uint8_t>(x(x.extent(N) - 1 - i) / 3);
    y(i) = 33 * y(i) + static_cast<std::uint8_t>(third * x(i));
  });
}

TEST_CASE("a few bytes may be divided, reversed and multiplied") {
  vcc::Context ctx;
  auto x = upload(ctx, filled(std::uint8_t{20}));
  auto y = upload(ctx, filled(std::uint64_t{1}));
  launch<multiply_thirds_backwards>(x, y);
  CHECK(cells(y) == filled(std::uint64_t{153}));
}

// Hexagon

template <class T>
[[device]] void halve_to_one(Line<const T> x, Line<T> steps) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    vcc::require(x(i) != 0, "a cell is zero");
    T count = 0;
    for (T value = x(i); value > 1; value /= 2) ++count;
    steps(i) = count;
  });
}

TEST_CASE_TEMPLATE("one lane alone keeps a loop going, or fails the launch (199283)", T, std::uint8_t, std::uint16_t,
                   unsigned) {
  vcc::Context ctx;
  auto steps = upload(ctx, filled<T>(0));
  for (const Index lane : {0, 20, 31, 50, 63, 127}) {
    CAPTURE(lane);
    const auto ones_and = [&](int other) {
      return upload(ctx, tabulate<T>(size, [&](Index i) { return i == lane ? other : 1; }));
    };
    launch<halve_to_one<T>>(ones_and(128), steps);
    CHECK(cells(steps) == tabulate<T>(size, [&](Index i) { return i == lane ? 7 : 0; }));
    CHECK(error_of([&] { launch<halve_to_one<T>>(ones_and(0), steps).get(); }) == Mentions{"a cell is zero"});
  }
}

[[device]] void choose_by_parity(Line<unsigned> x) {
  vcc::parallel_for(x.extent(N), [&](Index i) { x(i) = (x(i) & 1) != 0 ? x(i) * 3 : 0x11111111U; });
}

TEST_CASE("a number's lowest bit chooses for all its bytes") {
  vcc::Context ctx;
  auto x = upload(ctx, tabulate<unsigned>(size, [](Index i) { return i % 2 != 0 ? 0x02020203 : 0x01010100; }));
  launch<choose_by_parity>(x);
  CHECK(cells(x) == tabulate<unsigned>(size, [](Index i) { return i % 2 != 0 ? 0x06060609 : 0x11111111; }));
}

[[device]] void parity_alone(Line<const unsigned> x, Line<unsigned> y) {
  vcc::parallel_for(x.extent(N), [&](Index i) { y(i) = (x(i) & 1) * 923 + 77; });
}

TEST_CASE("a number of which only the lowest bit is used is still loaded (186864)") {
  vcc::Context ctx;
  auto y = upload(ctx, filled(0U));
  launch<parity_alone>(upload(ctx, tabulate<unsigned>(size, [](Index i) { return i / 3; })), y);
  CHECK(cells(y) == tabulate<unsigned>(size, [](Index i) { return i / 3 % 2 != 0 ? 1000 : 77; }));
}

[[device]] void recursive_filter(Line<unsigned> y, int count, unsigned gain) {
  unsigned* cell = &y(2);
  for (int left = count; left > 0; --left, ++cell) *cell += cell[-1] * gain + (cell[-2] >> 3);
}

[[device]] void shift_words(Line<unsigned> y, int count, int by) {
  unsigned carry = 0;
  unsigned* word = &y(count);
  for (int left = count; left > 0; --left, --word) {
    const unsigned out = *word & ((1U << by) - 1);
    *word = *word >> by | carry << (28 - by);
    carry = out;
  }
  y(0) = carry;
}

TEST_CASE("a loop that carries a value, in memory or in a register, is not pipelined past it (209946, 208943)") {
  vcc::Context ctx;
  const auto ramp = tabulate<unsigned>(size, [](Index i) { return i * 77 + 5; });
  auto filtered = upload(ctx, ramp), shifted = upload(ctx, ramp);
  launch<recursive_filter>(filtered, 8, 3U);
  launch<shift_words>(shifted, 8, 3);
  CHECK(cells(filtered)[9] == 1286762);
  CHECK(cells(shifted)[1] == 234881034);
}

[[device]] float larger(float left, float right) { return left > right ? left : right; }

TEST_CASE("a choice of the larger number gives the second one for a NaN (210132)") {
  CHECK(std::isnan(launch<larger>(1, std::numeric_limits<float>::quiet_NaN()).get()));
}

[[device]] void choose_test(Line<const int> x, Line<int> y, int which) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    const bool holds = which > 0 ? x(i) > 100 : x(i) % 2 == 1;
    y(i) = holds ? x(i) : -1;
  });
}

TEST_CASE("a choice between two masks compiles (206353)") {
  vcc::Context ctx;
  auto y = upload(ctx, filled(0));
  launch<choose_test>(upload(ctx, counting<int>(size)), y, 1);
  CHECK(cells(y) == tabulate<int>(size, [](Index i) { return i > 100 ? i : -1; }));
}

[[device]] std::tuple<unsigned, std::uint64_t> rotate(unsigned word, std::uint64_t pair, int by) {
  return {std::rotl(word, by), std::rotr(pair, by)};
}

// An amount that is known to be even keeps the two shifts apart until code is generated.
[[device]] unsigned rotate_evenly(unsigned word, unsigned by) {
  return word << (by * 6 & 30) | word >> ((0 - by * 6) & 30);
}

TEST_CASE("a rotation's amount is taken modulo the width (205489, 183669)") {
  const auto [word, pair] = launch<rotate>(0x12345678U, std::uint64_t{0x123456789abcdef0}, 100).get();
  CHECK(word == 0x23456781U);
  CHECK(pair == 0x89abcdef01234567);
  CHECK(launch<rotate_evenly>(0x12345678U, 6).get() == 0x23456781U);
  CHECK(launch<rotate_evenly>(0x12345678U, 14).get() == 0x67812345U);
}

[[device]] int not_at_least(double left, double right) { return !(left >= right) ? 1 : 0; }

TEST_CASE("a NaN is not at least any double") {
  CHECK(launch<not_at_least>(std::numeric_limits<double>::quiet_NaN(), 1).get() == 1);
}

// SPIR-V

[[device]] void multiply_bytes(Line<unsigned> x) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    std::uint8_t product = 0;
    std::int8_t sum = 0;
    const bool too_large =
        __builtin_mul_overflow(static_cast<std::uint8_t>(x(i)), static_cast<std::uint8_t>(x(i) >> 8 & 7), &product);
    const bool wraps =
        __builtin_add_overflow(static_cast<std::int8_t>(x(i)), static_cast<std::int8_t>(x(i) >> 4), &sum);
    x(i) = product + (too_large ? 256 : 0) + (wraps ? 512 : 0);
  });
}

TEST_CASE("a number that is cut and then extended has the right width") {
  vcc::Context ctx;
  auto x = upload(ctx, filled(0x3c8U));
  launch<multiply_bytes>(x);
  CHECK(cells(x) == filled(344U));
}

}  // namespace llvm_faults
