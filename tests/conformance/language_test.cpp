// What a kernel's body may use: other functions, constants and the standard library.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numeric>
#include <optional>
#include <tuple>

#include "conformance/other_file.hpp"
#include "harness/tensors.hpp"

static int file_constant() { return 1000; }

namespace language {

constexpr auto squares = [] {
  std::array<std::int64_t, 25'600> table{};
  std::int64_t* cell = table.data();
  for (std::int64_t i = 0; i < 25'600; ++i) cell[i] = i * i;
  return table;
}();
static_assert(sizeof squares == 200 << 10);

const double pi = std::acos(-1.0);
const double tau = 2 * pi;
constexpr const char* words[] = {"zero", "one", "two"};

struct Cubes {
  int values[4];
  Cubes() {
    for (int i = 0; i < 4; ++i) values[i] = i * i * i;
  }
};
const Cubes cubes;

[[device]] void use_other_file(View<int, m<N>> values) {
  other_file::triple_all(values);
  const other_file::Line line{2, file_constant()};
  vcc::parallel_for(values.extent(N), [&](Index i) { values(i) = line.at(values(i)) + other_file::primes[i % 4]; });
}

[[device]] void look_up(View<std::int64_t, m<N>> values) {
  vcc::parallel_for(values.extent(N), [&](Index i) { values(i) = squares[static_cast<std::size_t>(values(i))]; });
}

[[device]] std::tuple<double, double, char, int> read_constants(int which) {
  static constexpr int local[] = {4, 5, 6};
  return {pi, tau, words[which][1], local[which] + cubes.values[which]};
}

[[device]] void prefix_sum(View<int, m<N>> values) {
  for (Index i = 1; i < values.extent(N); ++i) values(i) += values(i - 1);
}

struct Shape {
  virtual int corners() const { return 0; }
};
struct Square final : Shape {
  int corners() const override { return 4; }
};

class CountsOnExit {
 public:
  explicit CountsOnExit(int& count) : count_(count) {}
  ~CountsOnExit() { ++count_; }

 private:
  int& count_;
};

int apply(int (*function)(int), int x) { return function(x); }

[[device]] std::array<int, 4> use_classes(int x) {
  int exits = 0;
  for (int i = 0; i < x; ++i) const CountsOnExit counter(exits);
  const Square square;
  const Shape& shape = square;
  int chosen = 0;
  switch (x) {
    case 1: chosen = 17; break;
    case 2: chosen = 4; break;
    case 3: chosen = 99; break;
    case 4: chosen = -6; break;
    default: break;
  }
  return {exits, shape.corners(), apply(other_file::triple, x), chosen};
}

[[device]] std::array<int, 8> use_algorithms(std::array<int, 6> values) {
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const int range = *most - *least;
  std::array<int, 6> sums{};
  std::partial_sum(values.begin(), values.end(), sums.begin());
  std::make_heap(values.begin(), values.end());
  std::sort_heap(values.begin(), values.end());
  const auto place = std::lower_bound(values.begin(), values.end(), 5) - values.begin();
  std::reverse(values.begin(), values.end());
  std::rotate(values.begin(), values.begin() + place, values.end());
  return {range,
          sums.back(),
          static_cast<int>(place),
          values.front(),
          std::accumulate(values.begin(), values.end(), 0),
          static_cast<int>(std::ranges::count_if(values, [](int value) { return value % 2 != 0; })),
          std::clamp(range, 0, 5),
          std::gcd(range, sums.back() + 1)};
}

[[device]] std::array<std::uint32_t, 5> use_bits(std::uint32_t x) {
  return {static_cast<std::uint32_t>(std::popcount(x)), static_cast<std::uint32_t>(std::countl_zero(x)),
          std::rotr(x, 4), std::bit_ceil(x), std::bit_cast<std::uint32_t>(static_cast<float>(x))};
}

[[device]] std::array<double, 6> use_complex(double re, double im) {
  const std::complex<double> z(re, im);
  const std::complex<double> ratio = z * z / std::conj(z);
  const std::complex<float> root = std::sqrt(std::complex<float>(z));
  return {ratio.real(), ratio.imag(), std::abs(z), root.real(), root.imag(), std::log(std::exp(z)).real()};
}

std::optional<int> half_of(int x) { return x % 2 == 0 ? std::optional(x / 2) : std::nullopt; }

[[device]] void use_optional_and_tuple(View<int, m<N>> values) {
  vcc::parallel_for(values.extent(N), [&](Index i) {
    const auto [half, odd] = std::tuple{half_of(values(i)).value_or(-1), !half_of(values(i)).has_value()};
    values(i) = std::apply([](int a, bool b) { return b ? 10 * a : a; }, std::make_tuple(half, odd));
  });
}

template <class T>
[[device]] void use_math(View<const T, m<N>> x, View<T, m<N, Col>> y) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    const T v = x(i);
    const std::array results{std::sqrt(v),         std::exp(v),         std::log(v),           std::sin(v),
                             std::tanh(v),         std::erf(v),         std::cbrt(v),          std::floor(v),
                             std::pow(v, T{1.25}), std::atan2(v, T{2}), std::fmod(v, T{0.75}), std::hypot(v, v)};
    for (std::size_t j = 0; j < results.size(); ++j) y(i, j) = results[j];
  });
}

[[device]] std::tuple<float, bool, bool, float> round_as_written(float big, float zero, float tiny) {
  return {(1.0F + big) - big, std::isnan(zero / -zero), std::signbit(-zero), tiny / 2};
}

template <class Half>
[[device]] void scale_halves(View<const float, m<N>> from, View<Half, m<N>> to, Half factor) {
  vcc::parallel_for(from.extent(N), [&](Index i) {
    to(i) = from(i);
    to(i) *= factor;
  });
}

TEST_CASE("a kernel uses functions and constants of another file, and each file's own static functions") {
  vcc::Context ctx;
  auto values = upload(ctx, Ints{0, 1, 2, 3, 4});
  launch<use_other_file>(values);
  CHECK(cells(values) == Ints{1002, 1009, 1017, 1025, 1026});
}

TEST_CASE("a kernel is launched from a file that has only its declaration") {
  CHECK(launch<other_file::kernel>(2).get() == 7);
}

TEST_CASE("a kernel reads a constant table of 200 KB") {
  vcc::Context ctx;
  auto values = upload(ctx, counting<std::int64_t>(25'600));
  launch<look_up>(values);
  CHECK(cells(values) == tabulate<std::int64_t>(25'600, [](Index i) { return i * i; }));
}

TEST_CASE("a kernel reads constants that are computed at start-up, hold pointers, or are local") {
  CHECK(launch<read_constants>(2).get() == std::tuple{pi, tau, 'w', 6 + 8});
}

TEST_CASE("a plain loop runs in order") {
  vcc::Context ctx;
  auto values = upload(ctx, Ints(100'003, 1));
  launch<prefix_sum>(values);
  CHECK(cells(values) == tabulate<int>(100'003, [](Index i) { return i + 1; }));
}

TEST_CASE("destructors, switches, and calls through pointers that become known all work") {
  CHECK(launch<use_classes>(3).get() == std::array{3, 4, 9, 99});
}

TEST_CASE("<algorithm>, <numeric> and <array> work") {
  CHECK(launch<use_algorithms>(std::array{3, 9, 1, 7, 4, 5}).get() == std::array{8, 29, 3, 4, 29, 5, 5, 2});
}

TEST_CASE("<bit> works") {
  CHECK(launch<use_bits>(0x13U).get() == std::array<std::uint32_t, 5>{3, 27, 0x3000'0001, 32, 0x4198'0000});
}

TEST_CASE("<complex> works") {
  const std::array expected{-4.68, 1.76, 5.0, 2.0, 1.0, 3.0};
  const auto found = launch<use_complex>(3, 4).get();
  for (std::size_t i = 0; i < found.size(); ++i) CHECK(found[i] == doctest::Approx(expected[i]));
}

TEST_CASE("<optional> and <tuple> work") {
  vcc::Context ctx;
  auto values = upload(ctx, Ints{8, 3, 0, 2});
  launch<use_optional_and_tuple>(values);
  CHECK(cells(values) == Ints{4, -10, 0, 1});
}

template <class T>
void check_math(double tolerance) {
  vcc::Context ctx;
  vcc::Context cpu{"cpu"};
  const auto inputs = tabulate<T>(37, [](Index i) { return 0.3 + 0.41 * static_cast<double>(i); });
  const auto results_on = [&](vcc::Context& device) {
    auto y = device.alloc<T, m<N, Col>>(N(37), Col(12));
    launch<use_math<T>>(upload(device, inputs), y);
    return cells(y);
  };
  const std::vector<T> found = results_on(ctx);
  const std::vector<T> expected = results_on(cpu);
  for (std::size_t i = 0; i < found.size(); ++i)
    CHECK(found[i] == doctest::Approx(expected[i]).epsilon(tolerance).scale(1e-30));
}

TEST_CASE("<cmath> in a parallel loop agrees with the host's") {
  check_math<float>(6 * 0x1p-23);
  check_math<double>(6 * 0x1p-52);
}

TEST_CASE("arithmetic is IEEE as written, with NaN, signed zero and subnormals") {
  CHECK(launch<round_as_written>(0x1p30F, 0.0F, 0x1p-140F).get() == std::tuple{0.0F, true, true, 0x1p-141F});
}

template <class Half>
std::vector<int> doubled_bits(const std::vector<float>& inputs) {
  vcc::Context ctx;
  auto halves = ctx.alloc<Half, m<N>>(N(std::ssize(inputs)));
  launch<scale_halves<Half>>(upload(ctx, inputs), halves, 2);
  const std::vector<Half> found = cells(halves);
  return tabulate<int>(std::ssize(found), [&](std::size_t i) { return found[i].bits(); });
}

TEST_CASE("bf16 rounds to nearest even") {
  CHECK(doubled_bits<vcc::bf16>({1, -0.0F, 1 + 0x1p-8F, 1 + 0x3p-8F, 0x1p127F, -HUGE_VALF}) ==
        Ints{0x4000, 0x8000, 0x4000, 0x4002, 0x7f80, 0xff80});
  CHECK((doubled_bits<vcc::bf16>({NAN}).at(0) & 0x7fff) > 0x7f80);
}

TEST_CASE("f16 rounds to nearest even, keeps subnormals and overflows to infinity") {
  CHECK(doubled_bits<vcc::f16>({1, -0.0F, 1 + 0x1p-11F, 1 + 0x3p-11F, 0x1p-24F, 0x1p-25F, 32752, 32768}) ==
        Ints{0x4000, 0x8000, 0x4000, 0x4002, 0x0002, 0x0000, 0x7bff, 0x7c00});
  CHECK((doubled_bits<vcc::f16>({NAN}).at(0) & 0x7fff) > 0x7c00);
}

}  // namespace language
