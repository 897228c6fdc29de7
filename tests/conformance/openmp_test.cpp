// OpenMP directives. The host compiler ignores them here, so the original body is the loop in order.
#include <complex>

#include "host_memory.hpp"

#define PRAGMA(text) _Pragma(#text)

namespace openmp {

[[device]] void forms(std::span<int> out, int n, int step) {
  int outer = 0;
#pragma omp parallel for schedule(dynamic, 4) num_threads(2) if (n > 9) default(shared)
  for (outer = 3; outer <= n - 1; outer += step) out[outer] += outer;
#pragma omp simd
  for (long i = n - 1; 0 <= i; i = i - 2) {
    if (i % 3 == 0) continue;
    out[i] += 1000;
  }
  PRAGMA(omp parallel for simd)
  for (std::size_t i = out.size(); i > 0; --i) out[i - 1] *= 2;
#pragma omp for simd
  for (auto place = out.begin(); place != out.end(); place++) *place += 1;
#pragma omp parallel for
  for (int& cell : out) cell -= 3;
  if (step > 1)
#pragma omp parallel for
    for (unsigned i = 1; i < static_cast<unsigned>(n); ++i) out[i] += 7;
  else if (n > 0)
    out[0] = outer;
}

TEST_CASE("each form of a loop takes its variable through the same values") {
  for (const int n : {0, 1, 4, 1031})
    for (const int step : {1, 3}) check_on_host_memory<forms>(Ints(n), n, step);
}

[[device]] void scatter(const int* order, int* out, int height, int width) {
  int x, doubled;  // NOLINT(cppcoreguidelines-init-variables)
  int scratch[20];
  int offsets[2] = {5, 6};
#pragma omp parallel for collapse(2) private(x, doubled, scratch) firstprivate(offsets)
  for (int y = 0; y < height; ++y) {
    for (x = 0; x < width; ++x) {
      doubled = 2 * x;
      for (int k = 0; k < 20; ++k) scratch[k] = k * y;
      offsets[0] = doubled;
      out[order[y * width + x]] = scratch[x % 20] + offsets[0] + offsets[x & 1];
    }
  }
}

TEST_CASE("private variables are each iteration's own") {
  check_on_host_memory<scatter>(tabulate<int>(61 * 67, [](Index i) { return i * 5 % (61 * 67); }), Ints(61 * 67), 61,
                                67);
}

struct Point {
  float x, y;
  bool is_set;

  bool operator==(const Point&) const = default;
};

inline Point moved(Point point, float by) { return {point.x + by, point.y, point.is_set}; }

[[device]] void set_in_parts(std::span<Point> points) {
#pragma omp parallel for
  for (std::size_t i = 0; i < points.size(); ++i) {
    Point own;
    float shift;  // NOLINT(cppcoreguidelines-init-variables)
    own.x = 1, own.y = static_cast<float>(i), own.is_set = i % 2 == 0;
    if (own.is_set) shift = 2;
    points[i] = own.is_set ? moved(own, shift) : own;
  }
}

TEST_CASE("a variable of the body may be set in parts") { check_on_host_memory<set_in_parts>(std::vector<Point>(131)); }

[[device]] auto reduce_all(std::span<const int> x) {
  long sum = 5, less = 0;
  unsigned product = 3, both = ~0U, either = 0, mixed = 1;
  int low = 1000, high = -1, digits[10] = {1};
  bool all = true, any = false;
  std::complex<double> turns{1, 0};
#pragma omp parallel for reduction(+ : sum, digits, turns) reduction(- : less) reduction(* : product)         \
    reduction(& : both) reduction(| : either) reduction(^ : mixed) reduction(min : low) reduction(max : high) \
    reduction(&& : all) reduction(|| : any)
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto bits = static_cast<unsigned>(x[i]);
    sum += x[i], less -= x[i], product *= bits | 1, both &= bits | 6, either |= bits, mixed ^= bits;
    low = std::min(low, x[i] + 4), high = std::max(high, x[i]);
    all = all && x[i] < 500, any = any || x[i] == 77;
    ++digits[x[i] % 10];
    turns += std::complex<double>(x[i], 1);
  }
  return std::tuple{sum, less, product, both, either, mixed, low, high, all, any, digits[0], digits[9], turns};
}

TEST_CASE("each reduction starts from its variable's value") {
  for (const Index n : {Index{0}, Index{5}, many()}) check_on_host_memory<reduce_all>(hashed_cells<int>(n, 300));
}

[[device]] long sections(std::span<const int> x, int* counts, float* peaks, int bins, std::span<int> rows) {
  long total = 0;
#pragma omp parallel for reduction(+ : counts[2 : bins], total) reduction(max : peaks[ : 4])
  for (std::size_t i = 0; i < x.size(); ++i) {
    counts[2 + x[i] % bins] += 2;
    peaks[i % 4] = std::max(peaks[i % 4], static_cast<float>(x[i]));
    total += x[i];
  }
#pragma omp parallel for
  for (std::size_t row = 0; row < rows.size(); ++row) {
    int pair[2] = {0, 0};
#pragma omp simd reduction(+ : pair[ : 2])
    for (std::size_t i = 0; i < std::min(row, x.size()); ++i) pair[x[i] & 1] += x[i];
    rows[row] = pair[0] - pair[1];
  }
  return total;
}

TEST_CASE("an array section is reduced, also inside another parallel loop") {
  for (const Index n : {Index{0}, Index{7}, many()})
    check_on_host_memory<sections>(hashed_cells<int>(n, 999), Ints(40, 1), std::vector{-1.0F, 0.0F, 2000.0F, 5.0F}, 37,
                                   Ints(50));
}

[[device]] int atomics(std::span<const int> x, std::span<int> cells, std::span<double> weight, std::span<int> tickets) {
  int taken = 0;
#pragma omp parallel for
  for (std::size_t i = 0; i < x.size(); ++i) {
#pragma omp atomic
    cells[x[i] % 3]++;
#pragma omp atomic update
    cells[3] = cells[3] - x[i];
#pragma omp atomic
    cells[4] |= 1 << x[i] % 20;
#pragma omp atomic
    cells[5] ^= x[i];
#pragma omp atomic
    weight[0] += x[i];
    int ticket = 0;
#pragma omp atomic capture
    ticket = taken++;
    tickets[ticket] = 1;
  }
  return taken;
}

TEST_CASE("atomic updates lose nothing") {
  check_on_host_memory<atomics>(hashed_cells<int>(many(), 99), Ints(6), std::vector<double>(1), Ints(many()));
}

[[device]] int in_order(std::span<const int> x, std::span<int> kept) {
  int count = 0;
  int last = 0;
#pragma omp parallel for
  for (std::size_t i = 0; i < x.size(); ++i) {
#pragma omp critical
    kept[0] = (kept[0] * 3 + x[i]) % 1009;
  }
#pragma omp parallel for lastprivate(last)
  for (std::size_t i = 0; i < x.size(); ++i) last = x[i];
#pragma omp parallel
  {
#pragma omp for
    for (std::size_t i = 1; i < kept.size(); ++i) kept[i] = kept[i - 1] + 1;
  }
#pragma omp parallel for
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (x[i] == 98) break;
    ++count;
  }
  return count * 100 + last;
}

TEST_CASE("a loop under another directive or clause runs in order") {
  check_on_host_memory<in_order>(hashed_cells<int>(4099, 99), Ints(100));
}

[[device]] int by_remainder(std::span<const int> x) {
  int counts[16] = {};
#pragma omp parallel for reduction(+ : counts[ : 16])
  for (std::size_t i = 0; i < x.size(); ++i) ++counts[x[i] % std::size(counts) % (sizeof counts / sizeof *counts)];
#pragma omp barrier
#pragma omp single
  counts[9] *= 1000;
  return counts[1] + counts[9];
}

TEST_CASE("an array in a reduction is still an array, and directives that one thread passes by change nothing") {
  check_on_host_memory<by_remainder>(hashed_cells<int>(4099, 99));
}

inline int omp_get_thread_num() { return 0; }

[[device]] void count_by_thread(std::span<const int> x, std::span<int> counts) {
#pragma omp parallel for
  for (std::size_t i = 0; i < x.size(); ++i) ++counts[omp_get_thread_num() * 4 + x[i]];
#define omp_get_thread_num() 0
#pragma omp parallel for
  for (std::size_t i = 0; i < x.size(); ++i) ++counts[omp_get_thread_num() * 4 + x[i]];
#undef omp_get_thread_num
}

TEST_CASE("memory for each thread is not shared where a stub gives every thread the number 0") {
  check_on_host_memory<count_by_thread>(hashed_cells<int>(many(), 4), Ints(4));
}

}  // namespace openmp
