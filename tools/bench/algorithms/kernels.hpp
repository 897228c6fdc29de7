// Scans, a sort, random numbers, and the steps of conjugate gradients.
#pragma once

#include <vcc/vcc.hpp>

#include <cstdint>
#include <span>

namespace algorithms {

using vcc::Index;
using Word = std::uint32_t;

[[device]] inline void copy(std::span<const Word> from, std::span<Word> to) {
  vcc::parallel_for(std::ssize(to), [&](Index i) { to[i] = from[i]; });
}

[[device]] inline void sums_before(std::span<const Word> from, std::span<Word> to) {
  vcc::prefix_sum(to.size(), [&](Index i) { return from[i]; }, [&](Index i, Word before) { to[i] = before; });
}

[[device]] inline void sums_in_place(std::span<Word> x) { sums_before(x, x); }

[[device]] inline int keep_odd(std::span<const Word> from, std::span<Word> to) {
  const auto is_odd = [&](Index i) { return from[i] % 2 != 0 ? 1 : 0; };
  return vcc::prefix_sum(from.size(), is_odd, [&](Index i, int place) {
    if (is_odd(i) != 0) to[place] = from[i];
  });
}

[[device]] inline void sort(vcc::Context& ctx, std::span<Word> keys) { vcc::sort(ctx, keys); }

[[device]] inline void draw(std::span<Word> to, std::uint64_t seed) {
  vcc::parallel_for(std::ssize(to) / 4, [&](Index i) {
    vcc::Random random{seed, i};
    for (Index k = 0; k < 4; ++k) to[4 * i + k] = random();
  });
}

using Vector = std::span<double>;
using Input = std::span<const double>;

[[device]] inline void multiply(std::span<const int> starts, std::span<const int> columns, Input values, Input x,
                                Vector y) {
  vcc::parallel_for(std::ssize(y), [&](Index row) {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  });
}

[[device]] inline double dot(Input x, Input y) {
  return vcc::reduce_sum(std::ssize(x), [&](Index i) { return x[i] * y[i]; });
}

[[device]] inline void step(Vector x, Vector r, Input p, Input q, double rr, double pq) {
  vcc::parallel_for(std::ssize(x), [&, alpha = rr / pq](Index i) {
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
  });
}

[[device]] inline void turn(Vector p, Input r, double rr, double last_rr) {
  vcc::parallel_for(std::ssize(p), [&, beta = rr / last_rr](Index i) { p[i] = r[i] + beta * p[i]; });
}

}  // namespace algorithms
