// Plain loops give the result of running in order, whether or not they are made parallel.
#include <bit>
#include <cmath>

#include "host_memory.hpp"

namespace plain_loops {

template <class Counter>
[[device]] void fill_rows(int* out, Counter height, Counter width, Counter pitch) {
  for (Counter y = 0; y < height; ++y)
    for (Counter x = 0; x < width; ++x) out[y * pitch + x] = 3 * out[y * pitch + x] + static_cast<int>(y);
}

TEST_CASE_TEMPLATE("rows that overlap, or have no pitch, stay in order", Counter, int, unsigned, std::size_t) {
  const int height = static_cast<int>(many() / 100);
  for (const int pitch : {0, 1, 99, 100, 101})
    check_on_host_memory<fill_rows<Counter>>(hashed_cells<int>(Index{height} * 101 + 100, 5), pitch < 99 ? 5 : height,
                                             100, pitch);
  check_on_host_memory<fill_rows<Counter>>(Ints(10), 0, 5, 5);
  check_on_host_memory<fill_rows<Counter>>(Ints(10), 2, 0, 5);
}

[[device]] void wrap_round(std::span<unsigned> out, unsigned step, unsigned count) {
  for (unsigned i = 0; i < count; ++i) out[i * step + (i & 1) * step] = out[0] * 3 + i;
  for (std::size_t i = 0; i < count; ++i)
    out[static_cast<std::uint8_t>(i)] += static_cast<unsigned>(i) + out[static_cast<std::uint8_t>(i)];
}

TEST_CASE("an index that wraps meets itself again") {
  check_on_host_memory<wrap_round>(std::vector<unsigned>(256), 1U << 31, 5000U);
}

[[device]] void neighbours(std::span<int> a, int n) {
  for (int i = 0; i < n; ++i) a[i + n] = a[i] + 1;
  for (int i = 0; i <= n; ++i) a[i + n] = a[i] + 2;
  for (int i = 1; i < n; ++i) a[2 * i] = a[2 * i - 1] + a[2 * i + 1];
  for (int i = 1; i < n; ++i) a[2 * i] = a[2 * i - 2] ^ i;
  for (int i = n - 1; i >= 0; i -= 3) a[i] = a[i + 1] - a[i + 2];
  for (int i = n - 1; i >= 0; i -= 3) a[i] = a[i + 3] ^ 5;
  for (int i = 0; i < n / 2; ++i) std::swap(a[i], a[n - 1 - i]);
  for (int i = 0; i < n; ++i) a[i] = a[n - 1 - i] + 1;
}

TEST_CASE("loops one cell away from independence stay in order") {
  for (const Index n : {Index{0}, Index{1}, Index{65}, many()})
    check_on_host_memory<neighbours>(hashed_cells<int>(2 * n + 4, 99), n);
}

[[device]] void mirror(int* a, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = i + 1; j < n; ++j) std::swap(a[i * n + j], a[j * n + i]);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) a[i * n + j] = a[j * n + i] + 1;
  for (int i = 1; i < n; ++i)
    for (int j = 0; j < n; ++j) a[i * n + j] ^= a[(i - 1) * n + j + 1];
}

TEST_CASE("triangles are independent, and squares are not") {
  check_on_host_memory<mirror>(hashed_cells<int>(131 * 131, 99), 131);
}

struct Found {
  std::uint32_t low_bits;
  int place, most, most_place;
  long sum;
  unsigned product, mixed;
  bool any, all;

  bool operator==(const Found&) const = default;
};

[[device]] Found survey(std::span<const float> x, std::span<const int> k) {
  float low = 5;
  Found found{0, -1, 0, -1, 7, 3, 0, false, true};
  for (int i = 0; i < static_cast<int>(x.size()); ++i) {
    if (x[i] < low) low = x[i], found.place = i;
    if (k[i] > found.most) found.most = k[i], found.most_place = i;
    if (k[i] % 3 == 0) found.sum -= k[i];
    found.product *= static_cast<unsigned>(k[i]) | 1;
    found.mixed ^= static_cast<unsigned>(k[i] * i);
    if (k[i] == 77) found.any = true;
    found.all &= k[i] < 99;
  }
  found.low_bits = std::bit_cast<std::uint32_t>(low);
  return found;
}

[[device]] std::uint32_t highest_bits(std::span<const float> x, float start) {
  for (const float value : x)
    if (value != -3) start = std::max(start, value);
  return std::bit_cast<std::uint32_t>(start);
}

TEST_CASE("the first of equal extremes wins, with its sign, and NaN never does") {
  for (const Index n : {Index{0}, Index{3}, Index{131}, many()}) {
    for (const int shift : {0, 1, 2, 5}) {
      const auto x =
          tabulate<float>(n, [&](Index i) { return std::array{1.0F, 0.0F, -0.0F, NAN, 2.0F}[hashed(i + shift, 5)]; });
      CHECK((launch<survey>(x, hashed_cells<int>(n, 100)).get() == survey(x, hashed_cells<int>(n, 100))));
      const auto negated = tabulate<float>(n, [&](Index i) { return -x[static_cast<std::size_t>(i)]; });
      for (const float start : {-9.0F, -0.0F, NAN})
        CHECK(launch<highest_bits>(negated, start).get() == highest_bits(negated, start));
    }
  }
}

[[device]] float add_up(std::span<const float> x) {
  float sum = 0;
  for (const float value : x) sum += value;
  return sum;
}

TEST_CASE("a floating-point sum keeps its order") {
  check_on_host_memory<add_up>(tabulate<float>(
      many(), [](Index i) { return std::ldexp(static_cast<float>(hashed(i, 999) - 500), hashed(i + 1, 30)); }));
}

[[device]] void tally(std::span<const std::uint16_t> keys, std::span<int> counts, std::span<int> ranks) {
  for (const std::uint16_t key : keys) ++counts[key];
  for (std::size_t i = 0; i < keys.size(); ++i) ranks[i] = counts[keys[i]]++;
}

TEST_CASE("counts are right in small and large tables, and when they are read") {
  for (const Index bins : {1, 256, 4096, 4097})
    check_on_host_memory<tally>(hashed_cells<std::uint16_t>(4099, bins), Ints(bins, 1), Ints(4099));
}

[[device]] void relax(int* from, int* to, int n, int steps) {
  for (int step = 0; step < steps; ++step) {
    for (int i = 1; i < n - 1; ++i) to[i] = (from[i - 1] + from[i + 1]) % 1000;
    if (step == 2) {
      to = from;
    } else {
      std::swap(from, to);
    }
  }
}

TEST_CASE("buffers that trade places may come to be one") {
  check_on_host_memory<relax>(hashed_cells<int>(1031, 99), Ints(1031), 1031, 5);
}

[[device]] int locals(std::span<const int> keys, std::span<int> out) {
  int shared[40] = {};
  int last = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    int own[40] = {};
    own[keys[i]] = 5;
    out[i] = own[keys[i] / 2 * 2];
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    out[i] += shared[7];
    shared[keys[i]] = static_cast<int>(i);
  }
  std::size_t place = 0;
  for (; place < keys.size() && keys[place] != 39; ++place) out[place] += 1;
  for (const int key : keys) last = key > 20 ? key : last;
  return last + static_cast<int>(place);
}

TEST_CASE("a local array is an iteration's own only if it is declared in the loop") {
  check_on_host_memory<locals>(hashed_cells<int>(4099, 40), Ints(4099));
}

[[device]] void by_columns(const int* a, int* sums, int* weights, int rows, int columns) {
  for (int i = 0; i < rows; ++i) {
    weights[i] = 0;
    for (int j = 0; j < columns; ++j) weights[i] += a[i * columns + j];
    for (int j = 0; j < columns; ++j) sums[j] += a[i * columns + j] * weights[i];
  }
  for (int i = 0; i < rows; ++i) {
    weights[i] = sums[i % columns];
    for (int j = 0; j < columns; ++j) sums[j] += a[i * columns + j] * (weights[i] & 3);
  }
}

TEST_CASE("sums down columns are right, also where a row needs those before it") {
  for (const int rows : {0, 5, 700})
    check_on_host_memory<by_columns>(hashed_cells<int>(Index{rows} * 67, 9), Ints(67, 1), Ints(rows), rows, 67);
}

[[device]] void shorten(int* path, int n) {
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) path[i * n + j] = (path[i * n + j] + path[i * n + k] + path[k * n + j]) % 101;
}

TEST_CASE("a row that all the others read changes in its turn") {
  check_on_host_memory<shorten>(hashed_cells<int>(67 * 67, 99), 67);
}

[[device]] void sum_some_columns(std::span<int> sums, std::span<const int> x, int rows, int columns) {
  const int* end = std::min(sums.data() + columns, sums.data() + 10);
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j)
      if (int* sum = sums.data() + j; sum < end) *sum += x[i * columns + j];
}

TEST_CASE("an array that the trips add to keeps its address") {
  check_on_host_memory<sum_some_columns>(Ints(20), hashed_cells<int>(Index{700} * 20, 9), 700, 20);
}

[[device]] double round_if_any(std::span<const int> x, double value) {
  for (const int cell : x)
    if (cell > 0) value = static_cast<float>(value);
  return value;
}

TEST_CASE("a value that is only rounded is no sum") { check_on_host_memory<round_if_any>(Ints(100, 1), 0.1); }

}  // namespace plain_loops
