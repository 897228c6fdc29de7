// Kernels of other kinds, written as users write them, so that the compiler is not tuned to kernels.hpp alone.
#pragma once

#include <vcc/vcc.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace more {

using vcc::Index;
using vcc::m;
using vcc::View;

inline constexpr vcc::Axis<"N"> N;
inline constexpr vcc::Axis<"I"> I;
inline constexpr vcc::Axis<"J"> J;
inline constexpr vcc::Axis<"K"> K;
inline constexpr vcc::Axis<"Channel", 3> Channel;
inline constexpr vcc::Axis<"Dy", 5> Dy;
inline constexpr vcc::Axis<"Dx", 5> Dx;

[[device]] inline void n_body(View<const float, m<N>> x, View<const float, m<N>> y, View<const float, m<N>> z,
                              View<const float, m<N>> mass, View<float, m<N>> ax, View<float, m<N>> ay,
                              View<float, m<N>> az) {
  vcc::parallel_for(x.extent(N), [&](Index i) {
    float sum_x = 0, sum_y = 0, sum_z = 0;
    for (Index j = 0; j < x.extent(N); ++j) {
      const float dx = x(j) - x(i), dy = y(j) - y(i), dz = z(j) - z(i);
      const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = mass(j) * inverse * inverse * inverse;
      sum_x += pull * dx;
      sum_y += pull * dy;
      sum_z += pull * dz;
    }
    ax(i) = sum_x;
    ay(i) = sum_y;
    az(i) = sum_z;
  });
}

[[device]] inline void transpose(View<const float, m<I, J>> in, View<float, m<J, I>> out) {
  vcc::parallel_for(in.extent(I), in.extent(J), [&](Index i, Index j) { out(j, i) = in(i, j); });
}

// Compressed sparse rows: row i holds entries starts(i) up to starts(i + 1).
[[device]] inline void sparse_gemv(View<const int, m<J>> starts, View<const int, m<N>> columns,
                                   View<const float, m<N>> values, View<const float, m<K>> x, View<float, m<I>> y) {
  vcc::parallel_for(y.extent(I), [&](Index i) {
    float sum = 0;
    for (int entry = starts(i); entry < starts(i + 1); ++entry) sum += values(entry) * x(columns(entry));
    y(i) = sum;
  });
}

[[device]] inline void layer_norm(View<const float, m<I, J>> x, View<const float, m<J>> gain,
                                  View<const float, m<J>> bias, View<float, m<I, J>> y) {
  const Index width = x.extent(J);
  vcc::parallel_for(x.extent(I), [&](Index i) {
    const float mean = vcc::reduce_sum(width, [&](Index j) { return x(i, j); }) / static_cast<float>(width);
    const float squares = vcc::reduce_sum(width, [&](Index j) { return (x(i, j) - mean) * (x(i, j) - mean); });
    const float scale = 1 / std::sqrt(squares / static_cast<float>(width) + 1e-5f);
    vcc::parallel_for(width, [&](Index j) { y(i, j) = (x(i, j) - mean) * scale * gain(j) + bias(j); });
  });
}

// Pixels outside the picture count as zero.
[[device]] inline void convolve(View<const float, m<I, J>> in, View<const float, m<Dy, Dx>> weights,
                                View<float, m<I, J>> out) {
  const Index height = in.extent(I), width = in.extent(J);
  vcc::parallel_for(height, width, [&](Index y, Index x) {
    float sum = 0;
    for (int dy = 0; dy < 5; ++dy) {
      for (int dx = 0; dx < 5; ++dx) {
        const Index row = y + dy - 2, column = x + dx - 2;
        if (row >= 0 && row < height && column >= 0 && column < width) sum += weights(dy, dx) * in(row, column);
      }
    }
    out(y, x) = sum;
  });
}

[[device]] inline void matmul_transposed(View<const float, m<I, K>> a, View<const float, m<J, K>> b,
                                         View<float, m<I, J>> c) {
  vcc::parallel_for(c.extent(I), c.extent(J), [&](Index i, Index j) {
    c(i, j) = vcc::reduce_sum(a.extent(K), [&](Index k) { return a(i, k) * b(j, k); });
  });
}

// The assignment step of k-means.
[[device]] inline void nearest_centre(View<const float, m<N, K>> points, View<const float, m<J, K>> centres,
                                      View<int, m<N>> nearest) {
  vcc::parallel_for(points.extent(N), [&](Index i) {
    float least = std::numeric_limits<float>::max();
    int best = 0;
    for (int j = 0; j < centres.extent(J); ++j) {
      float distance = 0;
      for (Index k = 0; k < points.extent(K); ++k) {
        const float difference = points(i, k) - centres(j, k);
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        best = j;
      }
    }
    nearest(i) = best;
  });
}

[[device]] inline void column_sums(View<const float, m<I, J>> x, View<float, m<J>> sums) {
  vcc::parallel_for(x.extent(J),
                    [&](Index j) { sums(j) = vcc::reduce_sum(x.extent(I), [&](Index i) { return x(i, j); }); });
}

[[device]] inline void rgb_to_grey(View<const std::uint8_t, m<N, Channel>> rgb, View<std::uint8_t, m<N>> grey) {
  vcc::parallel_for(grey.extent(N), [&](Index i) {
    grey(i) = static_cast<std::uint8_t>((77 * rgb(i, 0) + 150 * rgb(i, 1) + 29 * rgb(i, 2)) >> 8);
  });
}

[[device]] inline void collatz(View<int, m<N>> steps) {
  vcc::parallel_for(steps.extent(N), [&](Index i) {
    int count = 0;
    for (auto value = static_cast<std::uint64_t>(i + 1); value != 1; ++count)
      value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    steps(i) = count;
  });
}

}  // namespace more
