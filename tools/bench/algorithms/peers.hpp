// The same work by OpenMP, oneTBB, Highway and Random123, which g++ builds for this processor.
#pragma once

#include <cstdint>
#include <span>

namespace peers {

using Word = std::uint32_t;

int keep_odd(std::span<const Word> from, std::span<Word> to, bool branches);
void parallel_sort(std::span<Word> keys);
void vector_sort(std::span<Word> keys);
void draw(std::span<Word> to, std::uint64_t seed);

struct Matrix {
  std::span<const int> starts;
  std::span<const int> columns;
  std::span<const double> values;
};

void multiply(const Matrix& matrix, const double* x, double* y);

// From x = 0 and p = r. Gives the last residual's square.
double solve(const Matrix& matrix, double* x, double* r, double* p, double* q, int steps);

}  // namespace peers
