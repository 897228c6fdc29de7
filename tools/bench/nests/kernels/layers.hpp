// Layers of neural networks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "axes.hpp"

namespace nests {

inline constexpr auto Filter = N;
inline constexpr auto Channel = K;
inline constexpr vcc::Axis<"Tap", 9> Tap;

// 3 x 3 with a padding of 1, a bias and ReLU, in PyTorch's and ONNX's layout.
[[device]] inline void conv(FloatOut<Filter, I, J> out, FloatIn<Channel, I, J> in,
                            FloatIn<Filter, Channel, Tap> weights, FloatIn<Filter> bias) {
  const Index rows = in.extent(I);
  const Index columns = in.extent(J);
  parallel_for(out.extent(Filter), rows, columns, [&](Index filter, Index y, Index x) {
    float sum = bias(filter);
    for (Index c = 0; c < in.extent(Channel); ++c)
      for (Index dy = -1; dy <= 1; ++dy)
        for (Index dx = -1; dx <= 1; ++dx)
          if (y + dy >= 0 && y + dy < rows && x + dx >= 0 && x + dx < columns)
            sum += in(c, y + dy, x + dx) * weights(filter, c, 3 * dy + dx + 4);
    out(filter, y, x) = std::max(sum, 0.0f);
  });
}

[[device]] inline void conv_padded(vcc::Context& context, FloatOut<Filter, I, J> out, FloatIn<Channel, I, J> in,
                                   FloatIn<Filter, Channel, Tap> weights, FloatIn<Filter> bias) {
  const Index rows = in.extent(I);
  const Index columns = in.extent(J);
  auto scratch = context.alloc<float, m<Channel, PaddedY, PaddedX>>(Channel(in.extent(Channel)), PaddedY(rows + 2),
                                                                    PaddedX(columns + 2));
  const auto padded = scratch.view();
  parallel_for(in.extent(Channel), rows + 2, columns + 2, [&](Index c, Index y, Index x) {
    padded(c, y, x) = y > 0 && y <= rows && x > 0 && x <= columns ? in(c, y - 1, x - 1) : 0;
  });
  parallel_for(out.extent(Filter), rows, columns, [&](Index filter, Index y, Index x) {
    float sum = bias(filter);
    for (Index c = 0; c < in.extent(Channel); ++c)
      for (Index dy = 0; dy < 3; ++dy)
        for (Index dx = 0; dx < 3; ++dx) sum += padded(c, y + dy, x + dx) * weights(filter, c, 3 * dy + dx);
    out(filter, y, x) = std::max(sum, 0.0f);
  });
}

[[device]] inline void conv_nhwc(vcc::Context& context, FloatOut<I, J, Filter> out, FloatIn<I, J, Channel> in,
                                 FloatIn<Tap, Channel, Filter> weights, FloatIn<Filter> bias) {
  const Index rows = in.extent(I);
  const Index columns = in.extent(J);
  const Index channels = in.extent(Channel);
  auto scratch =
      context.alloc<float, m<PaddedY, PaddedX, Channel>>(PaddedY(rows + 2), PaddedX(columns + 2), Channel(channels));
  const auto padded = scratch.view();
  parallel_for(rows + 2, columns + 2, channels, [&](Index y, Index x, Index c) {
    padded(y, x, c) = y > 0 && y <= rows && x > 0 && x <= columns ? in(y - 1, x - 1, c) : 0;
  });
  parallel_for(rows, columns, out.extent(Filter), [&](Index y, Index x, Index filter) {
    float sum = bias(filter);
    for (Index dy = 0; dy < 3; ++dy)
      for (Index dx = 0; dx < 3; ++dx)
        for (Index c = 0; c < channels; ++c) sum += padded(y + dy, x + dx, c) * weights(3 * dy + dx, c, filter);
    out(y, x, filter) = std::max(sum, 0.0f);
  });
}

[[device]] inline void gemm_int8(View<std::int32_t, m<I, J>> c, View<const std::uint8_t, m<I, K>> a,
                                 View<const std::int8_t, m<K, J>> b) {
  parallel_for(c.extent(I), c.extent(J), [&](Index i, Index j) {
    std::int32_t sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}

[[device]] inline void gemm_int8_nt(View<std::int32_t, m<I, J>> c, View<const std::uint8_t, m<I, K>> a,
                                    View<const std::int8_t, m<J, K>> b) {
  parallel_for(c.extent(I), c.extent(J), [&](Index i, Index j) {
    c(i, j) = reduce_sum(a.extent(K), [&](Index k) { return a(i, k) * b(j, k); });
  });
}

// N heads of size K, for I queries and J keys.
[[device]] inline void attention(vcc::Context& context, FloatOut<N, I, K> out, FloatIn<N, I, K> q, FloatIn<N, J, K> k,
                                 FloatIn<N, J, K> v) {
  const Index heads = q.extent(N);
  const Index queries = q.extent(I);
  const Index keys = k.extent(J);
  const Index size = q.extent(K);
  auto scratch = context.alloc<float, m<N, I, J>>(N(heads), I(queries), J(keys));
  const auto score = scratch.view();
  const float scale = 1 / std::sqrt(static_cast<float>(size));
  parallel_for(heads, queries, keys, [&](Index h, Index i, Index j) {
    score(h, i, j) = scale * reduce_sum(size, [&](Index d) { return q(h, i, d) * k(h, j, d); });
  });
  parallel_for(heads, queries, [&](Index h, Index i) {
    const float top = vcc::reduce_max(keys, [&](Index j) { return score(h, i, j); });
    const float sum = reduce_sum(keys, [&](Index j) { return score(h, i, j) = std::exp(score(h, i, j) - top); });
    parallel_for(keys, [&](Index j) { score(h, i, j) /= sum; });
  });
  parallel_for(heads, queries, size, [&](Index h, Index i, Index d) {
    out(h, i, d) = reduce_sum(keys, [&](Index j) { return score(h, i, j) * v(h, j, d); });
  });
}

[[device]] inline void sgemm(FloatIn<I, K> a, FloatIn<K, J> b, FloatOut<I, J> c) {
  parallel_for(c.extent(I), c.extent(J), [&](Index i, Index j) {
    float sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}

}  // namespace nests
