#include "peers.hpp"

#include <Random123/philox.h>
#include <hwy/contrib/sort/vqsort.h>
#include <omp.h>

#include <algorithm>
#include <execution>
#include <numeric>
#include <utility>
#include <vector>

namespace peers {
namespace {

double dot(const double* x, const double* y, std::size_t size) {
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (std::size_t i = 0; i < size; ++i) sum += x[i] * y[i];
  return sum;
}

}  // namespace

int keep_odd(std::span<const Word> from, std::span<Word> to, bool branches) {
  std::vector<int> places(omp_get_max_threads() + 1);
#pragma omp parallel
  {
    int count = 0;
#pragma omp for schedule(static)
    for (std::size_t i = 0; i < from.size(); ++i) count += static_cast<int>(from[i] % 2);
    places[omp_get_thread_num() + 1] = count;
#pragma omp barrier
#pragma omp single
    std::partial_sum(places.begin(), places.end(), places.begin());
    // With no branch on the word, only the store after a thread's last odd one would land in another's place.
    int place = places[omp_get_thread_num()];
    const int end = places[omp_get_thread_num() + 1];
#pragma omp for schedule(static)
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (branches ? from[i] % 2 != 0 : place != end) to[place] = from[i];
      place += static_cast<int>(from[i] % 2);
    }
  }
  return places.back();
}

void parallel_sort(std::span<Word> keys) { std::sort(std::execution::par, keys.begin(), keys.end()); }

void vector_sort(std::span<Word> keys) { hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending()); }

void draw(std::span<Word> to, std::uint64_t seed) {
  const r123::Philox4x32::key_type key{{static_cast<Word>(seed), static_cast<Word>(seed >> 32)}};
#pragma omp parallel for
  for (std::size_t i = 0; i < to.size() / 4; ++i) {
    const auto words = r123::Philox4x32()({{0, 0, static_cast<Word>(i), static_cast<Word>(i >> 32)}}, key);
    for (std::size_t k = 0; k < 4; ++k) to[4 * i + k] = words[k];
  }
}

void multiply(const Matrix& matrix, const double* x, double* y) {
#pragma omp parallel for
  for (std::size_t row = 0; row < matrix.starts.size() - 1; ++row) {
    double sum = 0;
    for (int k = matrix.starts[row]; k < matrix.starts[row + 1]; ++k) sum += matrix.values[k] * x[matrix.columns[k]];
    y[row] = sum;
  }
}

double solve(const Matrix& matrix, double* x, double* r, double* p, double* q, int steps) {
  const std::size_t size = matrix.starts.size() - 1;
  double rr = dot(r, r, size);
  for (int step = 0; step < steps; ++step) {
    multiply(matrix, p, q);
    const double alpha = rr / dot(p, q, size);
#pragma omp parallel for simd
    for (std::size_t i = 0; i < size; ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
    const double last_rr = std::exchange(rr, dot(r, r, size)), beta = rr / last_rr;
#pragma omp parallel for simd
    for (std::size_t i = 0; i < size; ++i) p[i] = r[i] + beta * p[i];
  }
  return rr;
}

}  // namespace peers
