#include "compiler/analysis/inequalities.hpp"

#include <doctest/doctest.h>

#include <random>

namespace vcc::compiler {
namespace {

const Formula x = Formula::variable(0), y = Formula::variable(1), z = Formula::variable(2);

TEST_CASE("inequalities that hold only between the integers cannot hold") {
  const Formula gap = x * 2 - y * 2 - 1;
  CHECK(may_hold({gap}));
  CHECK(!may_hold({gap, -gap}));
  CHECK(!may_hold({x - y - 1, y - z, z - x}));
}

TEST_CASE("factors that overflow in elimination prove nothing") {
  constexpr std::int64_t large = (std::int64_t{1} << 61) - 1;
  // They hold at x = y = z = 1.
  CHECK(may_hold({x * large - y * (large - 2), y * large - z * (large - 4), z * large - x * (large - 6), x - 1}));
}

TEST_CASE("random inequalities that some point satisfies may hold, and most of the others are refuted") {
  constexpr int reach = 3;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed,cert-msc*)
  const auto small = [&] { return static_cast<std::int64_t>(random() % 9) - 4; };
  int impossible = 0, refuted = 0;
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::array<std::int64_t, 4>> rows(4);
    Facts facts{x + reach, -x + reach, y + reach, -y + reach, z + reach, -z + reach};
    for (auto& row : rows) {
      std::ranges::generate(row, small);
      facts.push_back(x * row[0] + y * row[1] + z * row[2] + row[3]);
    }
    bool has_solution = false;
    for (int a = -reach; a <= reach; ++a)
      for (int b = -reach; b <= reach; ++b)
        for (int c = -reach; c <= reach; ++c)
          has_solution |=
              llvm::all_of(rows, [&](auto row) { return a * row[0] + b * row[1] + c * row[2] + row[3] >= 0; });
    if (has_solution) REQUIRE(may_hold(facts));
    impossible += has_solution ? 0 : 1;
    refuted += may_hold(facts) ? 0 : 1;
  }
  CHECK(refuted > impossible * 3 / 4);
}

}  // namespace
}  // namespace vcc::compiler
