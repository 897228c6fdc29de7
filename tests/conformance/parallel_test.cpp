// parallel_for.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <tuple>

#include "conformance/sizes.hpp"
#include "harness/tensors.hpp"

namespace parallel {

inline constexpr vcc::Axis<"Class", 100> Class;

// These add, so that an index visited twice shows.
[[device]] void visit_line(View<int, m<N>> out, Index count) {
  vcc::parallel_for(count, [=](Index i) { out(i) += static_cast<int>(i) + 1; });
}

[[device]] void visit_plane(View<int, m<N>> out, Index rows, Index columns) {
  vcc::parallel_for(rows, columns,
                    [&](Index r, Index c) { out(r * columns + c) += static_cast<int>(r * columns + c) + 1; });
}

[[device]] void visit_box(View<int, m<N>> out, Index layers, Index rows, Index columns) {
  vcc::parallel_for(layers, rows, columns, [&](Index l, Index r, Index c) {
    const Index cell = (l * rows + r) * columns + c;
    out(cell) += static_cast<int>(cell) + 1;
  });
}

[[device]] void visit_nested(View<int, m<N>> out, Index layers, Index rows, Index columns) {
  vcc::parallel_for(layers, [&](Index l) {
    const Index first = l * rows * columns;
    vcc::parallel_for(rows, [&, first](Index r) {
      vcc::parallel_for(columns, [&](Index c) {
        const Index cell = first + r * columns + c;
        out(cell) += static_cast<int>(cell) + 1;
      });
    });
  });
}

[[device]] void fill_triangle(View<int, m<Row, Col>> out) {
  vcc::parallel_for(out.extent(Row), [&](Index r) { vcc::parallel_for(r - 1, [&](Index c) { out(r, c) = -1; }); });
}

[[device]] int do_nothing(Index count) {
  vcc::parallel_for(count, [](Index) {});
  vcc::parallel_for(0, 5, [](Index, Index) { vcc::require(false, "there is no such index"); });
  return 1;
}

// Each step needs all of the step before.
[[device]] void rotate_steps(View<int, m<N>> a, View<int, m<N>> b, int steps) {
  const Index count = a.extent(N);
  for (int step = 0; step < steps; ++step) {
    vcc::parallel_for(count, [&](Index i) { b(i) = a((i + count / 2) % count) + step; });
    std::swap(a, b);
  }
}

[[device]] int fill_local_array(int scale, int which) {
  std::array<int, 5000> local;
  vcc::parallel_for(5000, [&](Index i) { local[static_cast<std::size_t>(i)] = scale * static_cast<int>(i); });
  return local[static_cast<std::size_t>(which)] + local.back();
}

[[device]] void read_through_pointers(View<int, m<N>> out) {
  int even = 1;
  int odd = 2;
  const int* const sources[] = {&even, &odd};
  vcc::parallel_for(out.extent(N), [&](Index i) { out(i) = *sources[i % 2]; });
  odd = 20;
  vcc::parallel_for(out.extent(N), [&](Index i) { out(i) += *sources[i % 2]; });
}

[[device]] Index find_only(View<const int, m<N>> values, int wanted) {
  Index found = -1;
  vcc::parallel_for(values.extent(N), [&](Index i) {
    if (values(i) == wanted) found = i;
  });
  return found;
}

// The inner loop shares an array and a scalar that belong to one iteration of the outer loop.
[[device]] void reverse_rows(View<int, m<Row, Col>> x) {
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    int row[8];
    int last = 0;
    vcc::parallel_for(8, [&](Index c) {
      row[7 - c] = x(r, c);
      if (c == 7) last = x(r, c);
    });
    vcc::parallel_for(8, [&](Index c) { x(r, c) = row[c] - last; });
  });
}

int commonest_digit(int number) {
  int counts[10] = {};
  for (; number != 0; number /= 10) ++counts[number % 10];
  return static_cast<int>(std::max_element(counts, counts + 10) - counts);
}

int collatz_steps(std::int64_t number) {
  int steps = 0;
  for (; number > 1; ++steps) {
    if (steps == 50) return -1;
    number = number % 2 == 0 ? number / 2 : 3 * number + 1;
  }
  return steps;
}

template <auto Function>
[[device]] void map(View<int, m<N>> values) {
  vcc::parallel_for(values.extent(N), [&](Index i) { values(i) = Function(values(i)); });
}

[[device]] void guarded(View<int, m<N>> values, View<const int, m<Row>> table) {
  vcc::parallel_for(values.extent(N), [&](Index i) {
    const int value = values(i);
    if (value == 0) return;
    values(i) = value < table.extent(Row) ? table(value) / value : -1;
  });
}

[[device]] void add(View<const int, m<N>> a, View<const int, m<N>> b, View<int, m<N>> sum) {
  vcc::parallel_for(a.extent(N), [&](Index i) {
    sum(i) = a(i);
    sum(i) += b(i);
  });
}

[[device]] void copy_in_order(View<const int, m<N>> from, View<int, m<N>> to) {
  for (Index i = 0; i < from.extent(N); ++i) to(i) = from(i);
}

[[device]] void multiply(View<const int, m<Row, N>> a, View<const int, m<N, Col>> b, View<int, m<Row, Col>> c) {
  vcc::parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    int sum = 0;
    for (Index k = 0; k < a.extent(N); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}

[[device]] HbmTensor<float, m<Row, Class>> softmax(vcc::Context& ctx, const HbmTensor<float, m<Row, Class>>& input) {
  auto output = ctx.alloc<float, m<Row, Class>>(Row(input.extent(Row)));
  const auto x = input.view();
  const auto y = output.view();
  vcc::parallel_for(x.extent(Row), [&](Index r) {
    const float top = vcc::reduce_max(x.extent(Class), [&](Index c) { return x(r, c); });
    const float total = vcc::reduce_sum(x.extent(Class), [&](Index c) { return y(r, c) = std::exp(x(r, c) - top); });
    vcc::parallel_for(x.extent(Class), [&](Index c) { y(r, c) /= total; });
  });
  return output;
}

// Checks that `Kernel` numbers the first `visited` cells, and leaves those after them alone.
template <auto Kernel, class... Counts>
void check_visits(Index visited, Counts... counts) {
  CAPTURE(visited);
  vcc::Context ctx;
  auto out = upload(ctx, Ints(static_cast<std::size_t>(visited) + 70));
  launch<Kernel>(out, counts...);
  CHECK(cells(out) == tabulate<int>(visited + 70, [&](Index i) { return i < visited ? i + 1 : 0; }));
}

TEST_CASE("each index is visited once, and no other") {
  for (const Index count : awkward_sizes) check_visits<visit_line>(count, count);
}

TEST_CASE("each index of two or three is visited once, whatever the shape") {
  const std::array<Index, 3> shapes[] = {{1, 1, 1},      {3, 5, 7},      {1, 1, 70'001}, {70'001, 1, 1},
                                         {1, 70'001, 2}, {2, 3, 20'011}, {41, 43, 67}};
  for (const auto& [layers, rows, columns] : shapes) {
    check_visits<visit_plane>(layers * rows * columns, layers * rows, columns);
    check_visits<visit_box>(layers * rows * columns, layers, rows, columns);
    check_visits<visit_nested>(layers * rows * columns, layers, rows, columns);
  }
}

TEST_CASE("a count of zero or less does nothing, even where the counts' product is positive") {
  check_visits<visit_line>(0, -5);
  check_visits<visit_line>(0, INT64_MIN);
  check_visits<visit_plane>(0, -2, -3);
  check_visits<visit_plane>(0, INT64_MAX, 0);
  check_visits<visit_box>(0, 4, -2, -3);
  check_visits<visit_box>(0, 0, INT64_MAX, INT64_MAX);
  check_visits<visit_nested>(0, 4, -2, -3);
  CHECK(launch<do_nothing>(1000).get() == 1);
}

TEST_CASE("an inner count may depend on the outer index") {
  vcc::Context ctx;
  auto out = counting_matrix<int>(ctx, 301, 301);
  launch<fill_triangle>(out);
  CHECK(cells(out) == tabulate<int>(301 * 301, [](Index i) { return i % 301 < i / 301 - 1 ? -1 : i; }));
}

TEST_CASE("a parallel loop ends before the code after it begins") {
  vcc::Context ctx;
  auto a = upload(ctx, counting<int>(200'000));
  launch<rotate_steps>(a, ctx.alloc<int, m<N>>(N(200'000)), 6);
  CHECK(cells(a) == tabulate<int>(200'000, [](Index i) { return i + 15; }));
}

TEST_CASE("iterations may write to different cells of a captured array") {
  CHECK(launch<fill_local_array>(3, 10).get() == 3 * 10 + 3 * 4999);
}

TEST_CASE("a loop sees its kernel's locals through stored pointers, as they are when it starts") {
  vcc::Context ctx;
  auto out = upload(ctx, Ints(100'003));
  launch<read_through_pointers>(out);
  CHECK(cells(out) == tabulate<int>(100'003, [](Index i) { return i % 2 == 0 ? 2 : 22; }));
}

TEST_CASE("one iteration may write to a captured scalar") {
  vcc::Context ctx;
  const auto values = upload(ctx, counting<int>(300'007));
  for (const int wanted : {0, 5, 150'001, 300'006, -1}) CHECK(launch<find_only>(values, wanted).get() == wanted);
}

TEST_CASE("an outer iteration's locals are shared by its inner loop, and by no other iteration") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 20'001, 8);
  launch<reverse_rows>(x);
  CHECK(cells(x) == tabulate<int>(20'001 * 8, [](Index i) { return -(i % 8); }));
}

template <auto Function>
void check_map() {
  vcc::Context ctx;
  auto values = upload(ctx, counting<int>(30'011));
  launch<map<Function>>(values);
  CHECK(cells(values) == tabulate<int>(30'011, [](Index i) { return Function(static_cast<int>(i)); }));
}

TEST_CASE("each iteration has its own local array") { check_map<commonest_digit>(); }

TEST_CASE("iterations may leave their own loops at different times") { check_map<collatz_steps>(); }

TEST_CASE("a guarded division by zero or wild load does not happen") {
  vcc::Context ctx;
  const Ints pattern{0, 2, 2'000'000'000, 1, 0};
  const Ints results{0, 4, -1, 6, 0};
  auto values = upload(ctx, tabulate<int>(203, [&](std::size_t i) { return pattern[i % 5]; }));
  launch<guarded>(values, upload(ctx, Ints{0, 6, 8}).rename(N, Row));
  CHECK(cells(values) == tabulate<int>(203, [&](std::size_t i) { return results[i % 5]; }));
}

TEST_CASE("one tensor may be an input and the output") {
  vcc::Context ctx;
  const auto ones = upload(ctx, Ints(1003, 1));
  auto values = upload(ctx, counting<int>(1003));
  launch<add>(values, ones, values);
  CHECK(cells(values) == tabulate<int>(1003, [](Index i) { return i + 1; }));
  launch<add>(ones, values, values);
  CHECK(cells(values) == Ints(1003, 2));
}

TEST_CASE("a plain loop over overlapping slices gives the original body's result") {
  vcc::Context ctx;
  auto values = upload(ctx, counting<int>(1003));
  launch<copy_in_order>(values.slice(N, 0, 1000), values.slice(N, 3, 1000));
  CHECK(cells(values) == tabulate<int>(1003, [](Index i) { return i % 3; }));
}

TEST_CASE("a matrix product is right at sizes that fit no tile") {
  vcc::Context ctx;
  for (const auto& shape : {std::array<Index, 3>{1, 1, 1}, {5, 0, 3}, {7, 9, 67}, {33, 17, 130}}) {
    const Index depth = shape[1];
    const Index columns = shape[2];
    auto product = counting_matrix<int>(ctx, shape[0], columns);
    launch<multiply>(counting_matrix<int>(ctx, shape[0], depth).rename(Col, N),
                     counting_matrix<int>(ctx, depth, columns).rename(Row, N), product);
    const Ints expected = tabulate<int>(shape[0] * columns, [&](Index cell) {
      Index sum = 0;
      for (Index k = 0; k < depth; ++k) sum += (cell / columns * depth + k) * (k * columns + cell % columns);
      return sum;
    });
    CHECK(cells(product) == expected);
  }
}

TEST_CASE("reductions and loops follow each other inside a parallel loop") {
  vcc::Context ctx;
  const auto logits = HostTensor<float, m<Row, Class>>::from_vector(counting<float>(700), Row(7)).to_hbm(ctx);
  const std::vector<float> shares = cells(launch<softmax>(ctx, logits).get());
  REQUIRE(shares.size() == 700);
  for (std::size_t row = 0; row < 7; ++row) CHECK(shares[100 * row + 99] == doctest::Approx(1 - std::exp(-1.0)));
}

}  // namespace parallel
