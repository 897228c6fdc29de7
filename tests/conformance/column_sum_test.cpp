// Sums down columns. A compiler may add them up by blocks of rows, in the same pass as an earlier loop over those rows.
#include <algorithm>
#include <cstdint>

#include "nests.hpp"

namespace column_sums {

using Matrix = View<const float, m<Row, Col>>;
template <auto Axis>
using Output = View<float, m<Axis>>;

struct Shape {
  Index rows;
  Index columns;
};

constexpr Shape large{523, 67};
constexpr Shape shapes[] = {large, {1031, 3}, {5, 40}, {0, 20}, {300, 0}};

template <auto Axis>
auto vector_of(vcc::Context& ctx, Index size) {
  return tensor_of<float, Axis>(ctx, small_numbers, size);
}

std::vector<float> joined(std::vector<float> first, const std::vector<float>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The kernel takes a matrix, a vector for its rows and one for its columns, and may write all three.
template <auto Kernel>
void check_sums(Shape shape, auto cell_at, auto... more) {
  INFO(shape.rows, " x ", shape.columns);
  check_as_on_cpu([&](vcc::Context& ctx) {
    auto a = tensor_of<float, Row, Col>(ctx, cell_at, shape.rows, shape.columns);
    auto t = vector_of<Row>(ctx, shape.rows);
    auto y = vector_of<Col>(ctx, shape.columns);
    launch<Kernel>(a, t, y, more...);
    return joined(joined(cells(y), cells(t)), cells(a));
  });
}

float row_sum(Matrix a, Index i) {
  return vcc::reduce_sum(a.extent(Col), [&](Index j) { return a(i, j); });
}

[[device]] void sum_chosen_rows(Matrix a, Input<float, Row> t, Output<Col> y) {
  vcc::parallel_for(a.extent(Col), [&](Index j) {
    if (j % 7 == 3) return;
    float sum = -0.0F;
    for (Index i = 9 * j; i < a.extent(Row); ++i)
      if (t(i) != 0) sum += t(i) * a(i, j);
    y(j) = sum;
  });
}

TEST_CASE("a column's sum may start at its own row, and stays at -0.0 when it has no terms") {
  for (const Shape shape : shapes) check_sums<sum_chosen_rows>(shape, small_numbers);
}

TEST_CASE("the rows that a column's sum skips may hold infinities") {
  check_sums<sum_chosen_rows>(
      large, [](Index i, Index j) { return i < 9 * j || small_numbers(i) == 0 ? infinity : small_numbers(i, j); });
}

[[device]] void sum_bytes(View<const std::uint8_t, m<Row, Col>> a, View<int, m<Col>> y) {
  vcc::parallel_for(a.extent(Col), [&](Index j) {
    int sum = y(j), squares = 0;
    for (int i = 0; i < a.extent(Row); ++i) {
      sum += a(i, j);
      squares += a(i, j) * a(i, j);
    }
    y(j) = squares / 16 - std::max(sum, 66'000);
  });
}

TEST_CASE("what comes before and after two sums down a column happens once") {
  check_as_on_cpu([](vcc::Context& ctx) {
    const auto byte_at = [](Index i, Index j) { return hashed(i * 99 + j, 256); };
    auto y = tensor_of<int, Col>(ctx, small_numbers, large.columns);
    launch<sum_bytes>(tensor_of<std::uint8_t, Row, Col>(ctx, byte_at, large.rows, large.columns), y);
    return cells(y);
  });
}

[[device]] void both_products(Matrix a, Output<Row> t, Output<Col> y, Input<float, Col> x, Input<float, Row> weights) {
  vcc::parallel_for(a.extent(Row),
                    [&](Index i) { t(i) += vcc::reduce_sum(a.extent(Col), [&](Index j) { return a(i, j) * x(j); }); });
  vcc::parallel_for(a.extent(Col), [&](Index j) {
    y(j) += vcc::reduce_sum(a.extent(Row), [&](Index i) { return a(i, j) * weights(i); });
  });
}

// `x` and `weights` lie in the same tensors as `y` and `t`, and begin at these cells.
void check_both_products(Shape shape, Index x_start, Index weights_start) {
  INFO(shape.rows, " x ", shape.columns, ", from ", x_start, " and ", weights_start);
  check_as_on_cpu([&](vcc::Context& ctx) {
    auto t = vector_of<Row>(ctx, 2 * shape.rows);
    auto y = vector_of<Col>(ctx, 2 * shape.columns);
    launch<both_products>(tensor_of<float, Row, Col>(ctx, small_numbers, shape.rows, shape.columns),
                          t.slice(Row, 0, shape.rows), y.slice(Col, 0, shape.columns),
                          y.slice(Col, x_start, shape.columns), t.slice(Row, weights_start, shape.rows));
    return joined(cells(y), cells(t));
  });
}

TEST_CASE("a matrix may be multiplied from both sides") {
  for (const Shape shape : shapes) check_both_products(shape, shape.columns, shape.rows);
}

TEST_CASE("sums down columns see what the loop over rows wrote through another argument") {
  for (const Index start : {0, 1, 300}) check_both_products(large, large.columns, start);
}

TEST_CASE("sums down columns may overwrite what the loop over rows read") { check_both_products(large, 0, large.rows); }

enum class Weight { Own, Next, Opposite };

template <Weight Kind>
[[device]] void weigh_rows(Matrix a, Output<Row> t, Output<Col> y, Index first_count, Index second_count) {
  vcc::parallel_for(first_count, [&](Index i) { t(i) = row_sum(a, i); });
  vcc::parallel_for(a.extent(Col), [&](Index j) {
    y(j) = vcc::reduce_sum(second_count, [&](Index i) {
      return a(i, j) * t(Kind == Weight::Own ? i : Kind == Weight::Next ? i + 1 : second_count - 1 - i);
    });
  });
}

TEST_CASE("a loop over rows and the sums down columns may cover different rows") {
  check_sums<weigh_rows<Weight::Own>>(large, small_numbers, large.rows, large.rows);
  check_sums<weigh_rows<Weight::Own>>(large, small_numbers, large.rows, 300);
  check_sums<weigh_rows<Weight::Own>>(large, small_numbers, 300, large.rows);
}

TEST_CASE("sums down columns may use what the loop over rows found for another row") {
  check_sums<weigh_rows<Weight::Next>>(large, small_numbers, large.rows - 1, large.rows - 1);
  check_sums<weigh_rows<Weight::Opposite>>(large, small_numbers, large.rows, large.rows);
}

[[device]] void update_and_sum(View<float, m<Row, Col>> a, Output<Row> t, Output<Col> y) {
  vcc::parallel_for(a.extent(Row), a.extent(Col), [&](Index i, Index j) { a(i, j) += t(i) * y(j); });
  vcc::parallel_for(a.extent(Col),
                    [&](Index j) { y(j) = vcc::reduce_sum(a.extent(Row), [&](Index i) { return a(i, j) * t(i); }); });
  vcc::parallel_for(a.extent(Row), [&](Index i) {
    t(i) = vcc::reduce_sum(a.extent(Col), [&](Index j) { return y(j) > 0 ? a(i, j) : 1; });
  });
}

TEST_CASE("sums down columns see an update of the matrix, and are complete before the next loop") {
  for (const Shape shape : shapes) check_sums<update_and_sum>(shape, small_numbers);
}

[[device]] void weigh_against_ends(vcc::Context& ctx, Matrix a, Output<Col> y) {
  auto scratch = ctx.alloc<float, m<Row>>(Row(a.extent(Row)));
  const Output<Row> t = scratch.view();
  vcc::parallel_for(a.extent(Row), [&](Index i) { t(i) = row_sum(a, i); });
  vcc::parallel_for(a.extent(Col), [&](Index j) {
    float sum = t(a.extent(Row) - 1);
    for (Index i = 0; i < a.extent(Row); ++i) sum += a(i, j) * (t(i) - t(0));
    y(j) = sum;
  });
}

TEST_CASE("every block of a column's sum sees the first and the last result of the loop over rows") {
  check_as_on_cpu([](vcc::Context& ctx) {
    auto y = vector_of<Col>(ctx, large.columns);
    launch<weigh_against_ends>(ctx, tensor_of<float, Row, Col>(ctx, small_numbers, large.rows, large.columns), y);
    return cells(y);
  });
}

[[device]] void two_reductions(Matrix a, Input<float, Row> t, Output<Col> y, Index second_rows) {
  vcc::parallel_for(a.extent(Col), [&](int j) {
    const float weighted = vcc::reduce_sum(a.extent(Row), [&](Index i) { return t(i) * a(i, j); });
    const int positive = vcc::reduce_sum(second_rows, [&](int i) { return a(i, j) > 0 ? 1 : 0; });
    y(j) = weighted + 3 * static_cast<float>(positive);
  });
}

TEST_CASE("two sums down a column may differ in their types and their lengths") {
  for (const Index rows : {large.rows, large.rows - 1, Index{0}})
    check_sums<two_reductions>(large, small_numbers, rows);
}

[[device]] void sum_of_running_sums(Matrix a, Input<float, Row> /*t*/, Output<Col> y) {
  vcc::parallel_for(a.extent(Col), [&](Index j) {
    int running = 0, total = 0;
    for (Index i = 0; i < a.extent(Row); ++i) {
      running += static_cast<int>(a(i, j));
      total += running;
    }
    y(j) = static_cast<float>(total - running);
  });
}

TEST_CASE("one sum down a column may feed another") { check_sums<sum_of_running_sums>(large, small_numbers); }

[[device]] void take_terms_back(Matrix a, Input<float, Row> /*t*/, Output<Col> y) {
  vcc::parallel_for(a.extent(Col), [&](Index j) {
    int sum = 0;
    for (Index i = 0; i < a.extent(Row); ++i) {
      const int cell = static_cast<int>(a(i, j));
      const int with_cell = sum + cell;
      sum = ((i & 1) != 0 ? with_cell : sum) + cell * cell;
      sum = (i & 2) != 0 ? sum : with_cell;
    }
    y(j) = static_cast<float>(sum);
  });
}

TEST_CASE("a later choice may bring back a term that an earlier one left out") {
  check_sums<take_terms_back>(large, small_numbers);
}

[[device]] void sum_all_but_the_last(Matrix a, Input<float, Row> /*t*/, Output<Col> y, unsigned count) {
  vcc::parallel_for(a.extent(Col), [&](Index j) {
    int sum = 0;
    if (j < count)
      for (unsigned i = 0; i < count - 1; ++i) sum += static_cast<int>(a(i, j));
    y(j) = static_cast<float>(sum);
  });
}

TEST_CASE("the length of a sum that no column has may be any number") {
  for (const unsigned count : {0U, 300U}) check_sums<sum_all_but_the_last>(large, small_numbers, count);
}

}  // namespace column_sums
