// Three kernels for each way in which vcc fills a GPU, spelled as different people would.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "harness/tensors.hpp"

namespace shapes {

template <class T>
using In = View<const T, m<Row, Col>>;
template <class T>
using Out = View<T, m<Row, Col>>;

// Few results, each from many cells.

[[device]] inline void column_sums(In<float> x, View<float, m<Col>> sums) {
  vcc::parallel_for(x.extent(Col),
                    [&](Index j) { sums(j) = vcc::reduce_sum(x.extent(Row), [&](Index i) { return x(i, j); }); });
}

[[device]] inline void row_sums(In<float> x, View<float, m<Row>> sums) {
  vcc::parallel_for(x.extent(Row),
                    [&](Index i) { sums(i) = vcc::reduce_sum(x.extent(Col), [&](Index j) { return x(i, j); }); });
}

[[device]] inline void channel_peaks(In<int> samples, View<int, m<Col>> peaks) {
  for (Index channel = 0; channel < samples.extent(Col); ++channel) {
    int peak = 0;
    for (Index t = 0; t < samples.extent(Row); ++t) peak = std::max(peak, std::abs(samples(t, channel)));
    peaks(channel) = peak;
  }
}

[[device]] inline void row_variances(In<float> x, View<float, m<Row>> variances) {
  const Index n = x.extent(Col);
  vcc::parallel_for(x.extent(Row), [&](Index i) {
    const float mean = vcc::reduce_sum(n, [&](Index j) { return x(i, j); }) / static_cast<float>(n);
    variances(i) =
        vcc::reduce_sum(n, [&](Index j) { return (x(i, j) - mean) * (x(i, j) - mean); }) / static_cast<float>(n);
  });
}

// Transposes.

[[device]] inline void scaled_transpose(In<double> x, View<double, m<Col, Row>> y) {
  vcc::parallel_for(x.extent(Row), x.extent(Col), [&](Index i, Index j) { y(j, i) = 2 * x(i, j); });
}

[[device]] inline void flat_transpose(In<float> x, View<float, m<Col, Row>> y) {
  const Index rows = x.extent(Row), columns = x.extent(Col);
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < rows; ++i) y(j, i) = x(i, j);
}

[[device]] inline void add_transposed(In<std::int16_t> x, View<std::int16_t, m<Col, Row>> y) {
  vcc::parallel_for(y.extent(Col), y.extent(Row),
                    [&](Index j, Index i) { y(j, i) = static_cast<std::int16_t>(y(j, i) + x(i, j)); });
}

// Narrow cells and structs.

struct Pixel {
  std::uint8_t r, g, b, a;
};

struct Point {
  float x, y;
};

[[device]] inline void premultiply(In<Pixel> from, Out<Pixel> to) {
  vcc::parallel_for(from.extent(Row), from.extent(Col), [&](Index i, Index j) {
    const Pixel p = from(i, j);
    const auto scaled = [&](int channel) { return static_cast<std::uint8_t>(channel * p.a / 255); };
    to(i, j) = {scaled(p.r), scaled(p.g), scaled(p.b), p.a};
  });
}

[[device]] inline void louder(In<std::int16_t> from, Out<std::int16_t> to) {
  for (Index i = 0; i < from.extent(Row); ++i)
    for (Index j = 0; j < from.extent(Col); ++j)
      to(i, j) = static_cast<std::int16_t>(std::clamp(from(i, j) * 9, -32768, 32767));
}

[[device]] inline void squared_lengths(In<Point> points, Out<float> lengths) {
  vcc::parallel_for(points.extent(Row), points.extent(Col), [&](Index i, Index j) {
    const Point& p = points(i, j);
    lengths(i, j) = p.x * p.x + p.y * p.y;
  });
}

// A row that is read several times.

[[device]] inline void rms_norm(In<float> x, Out<float> y) {
  vcc::parallel_for(x.extent(Row), [&](Index i) {
    const float squares = vcc::reduce_sum(x.extent(Col), [&](Index j) { return x(i, j) * x(i, j); });
    const float scale = 1 / std::sqrt(squares / static_cast<float>(x.extent(Col)) + 1e-5F);
    vcc::parallel_for(x.extent(Col), [&](Index j) { y(i, j) = x(i, j) * scale; });
  });
}

[[device]] inline void log_softmax(In<float> x, Out<float> y) {
  const Index n = x.extent(Col);
  vcc::parallel_for(x.extent(Row), [&](Index i) {
    const float top = vcc::reduce_max(n, [&](Index j) { return x(i, j); });
    const float shift = top + std::log(vcc::reduce_sum(n, [&](Index j) { return std::exp(x(i, j) - top); }));
    vcc::parallel_for(n, [&](Index j) { y(i, j) = x(i, j) - shift; });
  });
}

[[device]] inline void above_least(In<int> x, Out<int> y) {
  for (Index i = 0; i < x.extent(Row); ++i) {
    int least = 1 << 30;
    for (Index j = 0; j < x.extent(Col); ++j) least = std::min(least, x(i, j));
    for (Index j = 0; j < x.extent(Col); ++j) y(i, j) = x(i, j) - least;
  }
}

// Contractions, each of a matrix with itself.

[[device]] inline void gram(In<float> x, View<float, m<Col, N>> y) {
  vcc::parallel_for(x.extent(Col), x.extent(Col), [&](Index a, Index b) {
    y(a, b) = vcc::reduce_sum(x.extent(Row), [&](Index i) { return x(i, a) * x(i, b); });
  });
}

[[device]] inline void square_by_rows(In<int> x, Out<int> y) {
  const Index n = x.extent(Row);
  for (Index i = 0; i < n; ++i)
    for (Index k = 0; k < n; ++k)
      for (Index j = 0; j < n; ++j) y(i, j) += x(i, k) * x(k, j);
}

[[device]] inline void two_hops(In<float> x, Out<float> y) {
  vcc::parallel_for(x.extent(Row), x.extent(Col), [&](Index i, Index j) {
    y(i, j) = vcc::reduce_min(x.extent(Col), [&](Index k) { return x(i, k) + x(k, j); });
  });
}

// Its array is too large for a thread's stack.
[[device]] inline void large_frame(In<int> x, View<int, m<Row>> y) {
  vcc::parallel_for(x.extent(Row), [&](Index i) {
    int last_seen[16384];
    const auto place = [&](Index j) { return x(i, j) * 2731 & 16383; };
    for (Index j = 0; j < x.extent(Col); ++j) last_seen[place(j)] = static_cast<int>(j);
    y(i) = last_seen[place(0)];
  });
}

}  // namespace shapes
