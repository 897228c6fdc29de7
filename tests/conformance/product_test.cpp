// Sums of products under conditions. A compiler may pack both factors, with zeros for the terms that are left out.
#include <algorithm>
#include <cstdint>

#include "nests.hpp"

namespace products {

inline constexpr vcc::Axis<"K"> K;
inline constexpr vcc::Axis<"Filter"> Filter;
inline constexpr vcc::Axis<"Down", 3> Down;
inline constexpr vcc::Axis<"Across", 3> Across;

using Left = View<const float, m<Row, K>>;
using Right = View<const float, m<K, Col>>;
using Product = View<float, m<Row, Col>>;

struct Shape {
  Index rows;
  Index steps;
  Index columns;
};

constexpr Shape small{37, 41, 45};
constexpr Shape deep{19, 263, 35};
constexpr Shape tall{133, 18, 37};
constexpr Shape stepless{20, 0, 40};

template <auto Kernel>
void check_product(Shape shape, auto left_at, auto right_at) {
  INFO(shape.rows, " x ", shape.steps, " x ", shape.columns);
  check_as_on_cpu([&](vcc::Context& ctx) {
    auto c = tensor_of<float, Row, Col>(ctx, small_numbers, shape.rows, shape.columns);
    launch<Kernel>(tensor_of<float, Row, K>(ctx, left_at, shape.rows, shape.steps),
                   tensor_of<float, K, Col>(ctx, right_at, shape.steps, shape.columns), c);
    return cells(c);
  });
}

[[device]] void update_lower_triangle(Left a, Right b, Product c) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    if (j > i) return;
    c(i, j) *= 3;
    for (Index k = 0; k < a.extent(K); ++k) c(i, j) -= 2 * a(i, k) * b(k, j);
  });
}

TEST_CASE("a product on a triangle scales each of its cells once, and leaves the others alone") {
  for (const Shape shape : {deep, tall, stepless})
    check_product<update_lower_triangle>(shape, small_numbers, small_numbers);
}

[[device]] void multiply_triangles(Left a, Right b, Product c) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    const auto end = static_cast<unsigned>(std::min(i + 1, a.extent(K)));
    float sum = -0.0F;
    for (auto k = static_cast<unsigned>(j); k < end; ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}

TEST_CASE("a sum with no steps, or with only negative zeros, stays at its start of -0.0") {
  for (const Shape shape : {small, stepless}) check_product<multiply_triangles>(shape, small_numbers, small_numbers);
  check_product<multiply_triangles>(small, [](Index, Index) { return 0; }, [](Index, Index) { return -1; });
}

TEST_CASE("what lies outside triangular factors does not reach their product") {
  check_product<multiply_triangles>(
      small, [](Index i, Index k) { return k > i ? not_a_number : small_numbers(i, k); },
      [](Index k, Index j) { return k < j ? infinity : small_numbers(k, j); });
}

TEST_CASE("an infinity in a triangular factor reaches only the cells whose sums include it") {
  const auto with_infinity = [](Index i, Index j) { return i == 20 && j == 10 ? infinity : small_numbers(i, j); };
  check_product<multiply_triangles>(small, with_infinity, small_numbers);
  check_product<multiply_triangles>(small, small_numbers, with_infinity);
}

[[device]] void multiply_gathered(Left a, Right b, Product c, View<const int, m<Row>> rows,
                                  View<const int, m<K>> steps) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    if (rows(i) >= a.extent(Row)) return;
    c(i, j) = vcc::reduce_sum(a.extent(K),
                              [&](Index k) { return steps(k) < b.extent(K) ? a(rows(i), k) * b(steps(k), j) : 0; });
  });
}

TEST_CASE("a product does not load the cells that its conditions exclude") {
  const auto below = [](Index limit) { return [=](Index i) { return i % 5 == 3 ? 1 << 22 : hashed(i, limit); }; };
  check_as_on_cpu([&](vcc::Context& ctx) {
    auto c = tensor_of<float, Row, Col>(ctx, small_numbers, small.rows, small.columns);
    launch<multiply_gathered>(tensor_of<float, Row, K>(ctx, small_numbers, small.rows, small.steps),
                              tensor_of<float, K, Col>(ctx, small_numbers, small.steps, small.columns), c,
                              tensor_of<int, Row>(ctx, below(small.rows), small.rows),
                              tensor_of<int, K>(ctx, below(small.steps), small.steps));
    return cells(c);
  });
}

enum class Border { Skipped, Zero };

template <Border Kind>
[[device]] void convolve(View<const float, m<K, Row, Col>> image, View<const float, m<Filter, K, Down, Across>> weights,
                         View<float, m<Filter, A, B>> result, Index stride) {
  vcc::parallel_for(result.extent(Filter), result.extent(A), result.extent(B), [&](Index filter, Index r, Index c) {
    auto sum = static_cast<float>(filter);
    for (Index k = 0; k < image.extent(K); ++k) {
      for (int down = 0; down < 3; ++down) {
        for (int across = 0; across < 3; ++across) {
          const Index y = r * stride + down - 1, x = c * stride + across - 1;
          const bool is_inside = y >= 0 && y < image.extent(Row) && x >= 0 && x < image.extent(Col);
          if (Kind == Border::Skipped && !is_inside) continue;
          sum += weights(filter, k, down, across) * (is_inside ? image(k, y, x) : 0);
        }
      }
    }
    result(filter, r, c) = sum;
  });
}

template <Border Kind>
void check_convolution(Index stride, float corner_weight) {
  const auto weight_at = [&](Index filter, Index k, Index down, Index across) {
    return filter == 5 && k + down + across == 0 ? corner_weight : small_numbers(filter, k, down, across);
  };
  check_as_on_cpu([&](vcc::Context& ctx) {
    auto result = tensor_of<float, Filter, A, B>(ctx, small_numbers, 18, 4, 35);
    launch<convolve<Kind>>(tensor_of<float, K, Row, Col>(ctx, small_numbers, 3, 3 * stride + 1, 34 * stride + 1),
                           tensor_of<float, Filter, K, Down, Across>(ctx, weight_at, 18, 3, 3, 3), result, stride);
    return cells(result);
  });
}

TEST_CASE("a convolution skips the taps outside its image, even where their weight is infinite") {
  check_convolution<Border::Skipped>(2, 1);
  check_convolution<Border::Skipped>(1, infinity);
}

TEST_CASE("a convolution that pads its image with zeros multiplies those too") {
  check_convolution<Border::Zero>(1, infinity);
}

template <class L, class R>
[[device]] void multiply_integers(View<const L, m<Row, K>> a, View<const R, m<Col, K>> b,
                                  View<unsigned, m<Row, Col>> c) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    unsigned sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += static_cast<unsigned>(a(i, k) * b(j, k));
    c(i, j) = sum;
  });
}

// A third of the rows hold only the least value, and a third only the greatest.
template <class T>
T extreme_at(Index row, Index k) {
  using Limits = std::numeric_limits<T>;
  return row % 3 == 0 ? Limits::min() : row % 3 == 1 ? Limits::max() : static_cast<T>(hashed(row * 999 + k, 1 << 16));
}

template <class L, class R>
void check_integers(Shape shape) {
  check_as_on_cpu([&](vcc::Context& ctx) {
    auto c = ctx.alloc<unsigned, m<Row, Col>>(Row(shape.rows), Col(shape.columns));
    launch<multiply_integers<L, R>>(tensor_of<L, Row, K>(ctx, extreme_at<L>, shape.rows, shape.steps),
                                    tensor_of<R, Col, K>(ctx, extreme_at<R>, shape.columns, shape.steps), c);
    return cells(c);
  });
}

TEST_CASE("a product of narrow integers never saturates, whatever its length") {
  check_integers<std::uint8_t, std::int8_t>(deep);
  check_integers<std::uint8_t, std::int8_t>(tall);
  check_integers<std::int16_t, std::uint16_t>(small);
}

[[device]] void add_rows(Left a, Right b, Product c) {
  vcc::parallel_for(c.extent(Row), [&](Index i) {
    vcc::parallel_for(c.extent(Col), [&](Index j) { c(i, j) *= 2; });
    for (Index k = 0; k < a.extent(K); ++k) {
      const float sign = a(i, k) > 0 ? 1 : -1;
      vcc::parallel_for(c.extent(Col), [&](Index j) { c(i, j) += sign * b(k, j); });
    }
  });
}

TEST_CASE("a product may be written as a sum of rows") {
  for (const Shape shape : {Shape{203, 33, 201}, stepless})
    check_product<add_rows>(shape, small_numbers, small_numbers);
}

TEST_CASE("each step of a sum of rows sees the earlier steps, when the left factor is a part of the result") {
  check_as_on_cpu([](vcc::Context& ctx) {
    auto c = tensor_of<float, Row, Col>(ctx, small_numbers, 203, 201);
    launch<add_rows>(c.slice(Col, 0, 33).rename(Col, K), tensor_of<float, K, Col>(ctx, small_numbers, 33, 201), c);
    return cells(c);
  });
}

[[device]] void largest_partial_sum(Left a, Right b, Product c) {
  vcc::parallel_for(c.extent(Row), [&](Index i) {
    vcc::parallel_for(c.extent(Col) - i, [&](Index distance) {
      float sum = 0, largest = 0;
      for (Index k = 0; k < a.extent(K); ++k) {
        sum += a(i, k) * b(k, i + distance);
        largest = std::max(largest, sum);
      }
      c(i, i + distance) = largest + sum;
    });
  });
}

TEST_CASE("a sum of products may be read before it is complete") {
  for (const Shape shape : {deep, tall}) check_product<largest_partial_sum>(shape, small_numbers, small_numbers);
}

[[device]] void multiply_some_columns(Left a, Right b, Product c, Index columns) {
  vcc::parallel_for(c.extent(Row), [&](Index i) {
    if (columns > c.extent(Col)) return;
    vcc::parallel_for(
        columns, [&](Index j) { c(i, j) = vcc::reduce_sum(a.extent(K), [&](Index k) { return a(i, k) * b(k, j); }); });
  });
}

TEST_CASE("the count of an inner loop that is never reached may be any number") {
  for (const Index columns : {Index{33}, std::numeric_limits<Index>::max()}) {
    check_as_on_cpu([&](vcc::Context& ctx) {
      auto c = tensor_of<float, Row, Col>(ctx, small_numbers, tall.rows, tall.columns);
      launch<multiply_some_columns>(tensor_of<float, Row, K>(ctx, small_numbers, tall.rows, tall.steps),
                                    tensor_of<float, K, Col>(ctx, small_numbers, tall.steps, tall.columns), c, columns);
      return cells(c);
    });
  }
}

}  // namespace products
