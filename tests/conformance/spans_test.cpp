// Spans and pointers over the program's own containers, and over tensors.
#include <span>

#include "host_memory.hpp"

namespace spans {

[[device]] void add(const int* a, std::span<const int> b, int* sum) {
  for (std::size_t i = 0; i < b.size(); ++i) sum[i] = a[i] + b[i];
}

TEST_CASE("any contiguous container is an argument, and is up to date when the launch returns") {
  const int first[] = {1, 2, 3, 4};
  std::array<int, 5> sum{0, 0, 0, 0, -1};
  launch<add>(first, Ints{10, 20, 30}, std::span(sum).subspan(1));
  CHECK(sum == std::array{0, 11, 22, 33, -1});
  launch<add>(Ints{}, Ints{}, Ints{});
}

TEST_CASE("tensors, views and host memory mix in one launch") {
  vcc::Context ctx;
  const auto matrix = counting_matrix<int>(ctx, 3, 2);
  auto host = HostTensor<int, m<N>>::alloc(N(4));
  launch<add>(matrix, matrix.view().slice(Row, 1, 2), host);
  CHECK(host.to_vector() == Ints{2, 4, 6, 8});
  auto sum = ctx.alloc<int, m<N>>(N(4));
  launch<add>(host, Ints{1, 1, 1, 1}, sum);
  CHECK(cells(sum) == Ints{3, 5, 7, 9});
  CHECK(error_of([&] { launch<add>(matrix, matrix.view().slice(Col, 0, 1), host); }) == Mentions{"contiguous", "Row"});
  vcc::Context other;
  CHECK(error_of([&] { other.launch<add>(matrix, matrix, host); }) == Mentions{"another context"});
}

TEST_CASE("ranges that overlap give the original body's result") {
  for (const int shift : {-17, -1, 0, 1, 3, 64}) {
    Ints found = hashed_cells<int>(1000, 9);
    Ints wanted = found;
    const std::span all(found);
    launch<add>(all.subspan(100, 800), all.subspan(90, 800), all.subspan(100 + shift, 800));
    add(wanted.data() + 100, std::span(wanted).subspan(90, 800), wanted.data() + 100 + shift);
    CHECK(found == wanted);
  }
}

[[device]] int trace(const int (*rows)[3], std::span<const int, 2> weights, int* copy) {
  const int sum = weights[0] * rows[0][0] + weights[1] * rows[1][1];
  if (copy != nullptr) *copy = sum;
  return sum;
}

TEST_CASE("a pointer may be to rows or be null, and a span of a fixed extent has it checked") {
  const int square[2][3] = {{1, 2, 3}, {4, 5, 6}};
  const Ints weights{1, 10};
  CHECK(launch<trace>(square, weights, nullptr).get() == 51);
  CHECK(launch<trace>(counting<int>(6), weights, nullptr).get() == 40);
  Ints copy(1);
  launch<trace>(std::vector<std::array<int, 3>>(2, {7, 8, 9}), weights, copy);
  CHECK(copy == Ints{87});
  CHECK(error_of([&] { launch<trace>(square, Ints(3), copy); }) == Mentions{"argument 2", "3 cells", "2"});
}

[[device]] void halve_evens(std::span<int> cells) {
  for (int& cell : cells) {
    vcc::require(cell % 2 == 0, "odd");
    cell /= 2;
  }
}

TEST_CASE("a launch on host memory throws its own failure") {
  Ints cells{2, 4, 5};
  CHECK(error_of([&] { launch<halve_evens>(cells); }) == Mentions{"odd"});
  cells = {2, 4, 6};
  launch<halve_evens>(cells);
  CHECK(cells == Ints{1, 2, 3});
}

TEST_CASE("a dry run leaves the program's memory as it was") {
  Ints cells(5000, 64);
  {
    const vcc::DryRun dry;
    launch<halve_evens>(cells);
  }
  CHECK(cells == Ints(5000, 64));
}

static_assert(!vcc::DeviceFn<halve_evens, int*> && !vcc::DeviceFn<halve_evens, const Ints&> &&
              !vcc::DeviceFn<halve_evens, std::vector<long>&> && !vcc::DeviceFn<halve_evens, View<const int, m<N>>>);

}  // namespace spans
