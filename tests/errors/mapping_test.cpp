// A wrong mapping is one short error.
#include <algorithm>
#include <string>

#include "harness/checks.hpp"
#include "harness/project.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

const std::vector<std::pair<std::string, std::string>> mistakes{
    {"using M = m<A, A>;", "terms overlap"},
    {"using M = m<L / 4, L % 8>;", "terms overlap"},
    {"using M = m<Row / 4, Row>;", "terms overlap"},
    {"using M = m<L / 3>;", "n must divide"},
    {"using M = m<A % 2>;", "n must divide"},
    {"using M = m<resize(A, 4)>;", "at most the size"},
    {"using M = m<pad(A, 2)>;", "at least the size"},
    {"using M = m<A / 0>;", "must be positive"},
    {"using M = m<-1, A>;", "must be positive"},
    {"using M = m<A, Axis<\"A\", 5>{}>;", "two axes of one name"},
    {"using M = m<2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2>;", "at most 16"},
    {"using M = m<nullptr>;", "a term of a mapping is"},
    {"View<int, m<2, A>> view;", "use View<const T, M>"},
    {"View<int, m<resize(group(A, L), 700)>> view;", "but not indexed"},
    {"void f(View<int, m<group(A, L) % 512>> x) { x.slice(L, 0, 1); }", "out of a group"},
};

void check_mistakes(const std::string& compiler) {
  std::string source = R"(#include <vcc/vcc.hpp>
using namespace vcc;
constexpr Axis<"A", 3> A;
constexpr Axis<"L", 512> L;
constexpr Axis<"Row"> Row;
)";
  for (std::size_t i = 0; i < mistakes.size(); ++i) source += cat("namespace n", i, " { ", mistakes[i].first, " }\n");
  const Project project;
  project.write("main.cpp", source);
  const std::string errors =
      project.run(compiler + " -std=c++20 -fsyntax-only main.cpp $(pkg-config --cflags vcc) 2>&1 | grep 'error:'").out;
  INFO(errors);
  CHECK(occurrences(errors, "\n") == mistakes.size());
  for (const auto& mistake : mistakes) {
    const auto expected = std::ranges::count(mistakes, mistake.second, [](const auto& each) { return each.second; });
    CHECK_MESSAGE(occurrences(errors, mistake.second) == expected, mistake.second);
  }
}

TEST_CASE("g++ says what is wrong with a mapping, once" * doctest::skip(!is_installed("g++"))) {
  check_mistakes("g++");
}

TEST_CASE("clang++ says what is wrong with a mapping, once") { check_mistakes(shell_quoted(VCC_CLANG)); }

}  // namespace
}  // namespace vcc::test
