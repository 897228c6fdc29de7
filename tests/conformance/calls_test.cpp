// Recursion, calls through pointers, and the parts of the standard library that need those.
#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <variant>

#include "host_memory.hpp"

namespace calls {

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int odd(int n);
int even(int n) { return n == 0 ? 1 : (3 * odd(n - 1) + n) % 1000; }
int odd(int n) { return n == 0 ? 0 : (5 * even(n - 1) + n) % 1000; }

struct Board {
  int columns[8];
};

// By value, and with a call in a loop.
int queens(Board board, int row, int size) {
  if (row == size) return 1;
  int count = 0;
  for (int column = 0; column < size; ++column) {
    bool is_free = true;
    for (int above = 0; above < row; ++above)
      is_free &= board.columns[above] != column && std::abs(board.columns[above] - column) != row - above;
    board.columns[row] = column;
    if (is_free) count += queens(board, row + 1, size);
    count += board.columns[row] - column;
  }
  return count;
}

// Each call writes a local of its caller's.
void digits(int n, int& sum) {
  int below = 0;
  if (n >= 10) digits(n / 10, below);
  sum = 2 * below + n % 10;
}

[[device]] int recurse(std::span<int> out) {
  for (int i = 0; i < static_cast<int>(out.size()); ++i) {
    digits(i * 997, out[i]);
    out[i] += fibonacci(i % 12) + even(i % 50) + odd(i % 7);
  }
  return queens({}, 0, 6);
}

TEST_CASE("recursion works, direct or mutual, in a parallel loop or outside") {
  check_on_host_memory<recurse>(Ints(131));
}

[[device]] int descend(int depth) { return even(depth); }

TEST_CASE("running out of stack is an error") {
  vcc::Context ctx;
  const char* fallback = std::getenv("VCC_FALLBACK");
  if (ctx.device() == "cpu" || fallback == nullptr || std::string_view(fallback) != "error") return;
  CHECK(ctx.launch<descend>(1001).get() == even(1001));
  CHECK(error_of([&] { ctx.launch<descend>(1 << 30).get(); }) == Mentions{"recursion", "even", "stack"});
}

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
  virtual int corners() const { return 0; }
};
struct Square : Shape {
  explicit Square(int side) : side(side) {}
  int area() const override { return side * side; }
  int corners() const override { return 4; }
  int side;
};
struct Disc : Shape {
  explicit Disc(int radius) : radius(radius) {}
  int area() const override { return 3 * radius * radius; }
  int radius;
};
struct Both : Shape {
  Both(const Shape& first, const Shape& second) : first(&first), second(&second) {}
  int area() const override { return first->area() + second->area(); }
  const Shape* first;
  const Shape* second;
};

int twice(int x) { return 2 * x; }
int negated(int x) { return -x; }
constexpr int (*operations[])(int) = {twice, negated, [](int x) { return x + 100; }};

[[device]] void choose(std::span<const int> keys, std::span<int> out, bool negates) {
  int (*const last)(int) = negates ? negated : twice;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Square square(keys[i]);
    const Disc disc(keys[i] + 1);
    const Both both(square, disc);
    const Both all(both, square);
    const std::array<const Shape*, 4> shapes{&square, &disc, &both, &all};
    const Shape& shape = *shapes[keys[i] % 4];
    out[i] = last(operations[keys[i] % 3](shape.area() + shape.corners()));
  }
}

TEST_CASE("a virtual call or a table picks among known functions") {
  for (const bool negates : {false, true}) check_on_host_memory<choose>(hashed_cells<int>(131, 50), Ints(131), negates);
}

[[device]] void sort_rows(std::span<int> cells, int width) {
  vcc::parallel_for(std::ssize(cells) / width, [&](Index row) {
    std::sort(cells.begin() + row * width, cells.begin() + (row + 1) * width, std::greater());
  });
}

TEST_CASE("std::sort sorts") {
  for (const int width : {3, 17, 600}) check_on_host_memory<sort_rows>(hashed_cells<int>(Index{width} * 9, 200), width);
}

using Value = std::variant<int, float, std::monostate>;

[[device]] void visit_pairs(std::span<const Value> values, std::span<Value> sums) {
  for (std::size_t i = 0; i + 1 < values.size(); ++i)
    sums[i] = std::visit(
        [](auto a, auto b) -> Value {
          if constexpr (requires { a + b; }) return a + b;
          return std::monostate();
        },
        values[i], values[i + 1]);
}

TEST_CASE("std::visit takes several variants") {
  const auto values = tabulate<Value>(
      131, [](Index i) { return std::array<Value, 3>{hashed(i, 9), 0.5F, std::monostate()}[hashed(i, 3)]; });
  check_on_host_memory<visit_pairs>(values, std::vector<Value>(131));
}

template <class Engine>
[[device]] std::array<double, 8> draw(unsigned seed, int limit) {
  Engine engine(seed);
  return {std::uniform_real_distribution<float>(1, 2)(engine),
          std::uniform_real_distribution<double>(-1, 1)(engine),
          std::normal_distribution<double>(3, 2)(engine),
          std::exponential_distribution<float>(2)(engine),
          static_cast<double>(std::bernoulli_distribution(0.5)(engine)),
          static_cast<double>(std::uniform_int_distribution<long>(0, long{limit} * limit)(engine)),
          static_cast<double>(std::poisson_distribution<int>(4)(engine)),
          std::gamma_distribution<double>(2, 1)(engine)};
}

TEST_CASE_TEMPLATE("the distributions of <random> draw what the host's do", Engine, std::minstd_rand, std::mt19937_64) {
  for (const unsigned seed : {1U, 77U, 12345U}) {
    const auto found = launch<draw<Engine>>(seed, 1 << 20).get();
    const auto wanted = draw<Engine>(seed, 1 << 20);
    for (std::size_t i = 0; i < found.size(); ++i) CHECK(found[i] == doctest::Approx(wanted[i]).epsilon(1e-6));
  }
}

}  // namespace calls
