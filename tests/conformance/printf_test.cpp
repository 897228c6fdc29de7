// printf in kernels, and where a failed require says it is.
#include <set>
#include <sstream>

#include "harness/environment.hpp"
#include "host_memory.hpp"

namespace printing {

using vcc::test::output_of;

[[device]] void conversions(int number, Index large, double real) {
  constexpr const char* names[] = {"even", "odd"};
  const char letters[3] = {'a', 'b', static_cast<char>('c' + number % 2)};
  std::printf("plain, 100%%\n");
  std::printf("%d|%+05d|%-4u|%hhx|%c|%ld|%zu|%#llx\n", -number, number, 7U, number * 99, 'A' + number, -large,
              sizeof large, static_cast<unsigned long long>(large));
  std::printf("%f|%10.3e|%g|%a|%*.*f\n", real, -real, 0.5F, real, number + 5, number, real);
  std::printf("%s|%-6s|%.3s|%.*s|%s|größe\n", "a literal of some length", names[number % 2], letters, 2, letters, "");
  for (int i = 0; i < 20 + number; ++i) std::printf("%d,", i);
}

TEST_CASE("printf gives the C library's text, and a plain loop prints in order") {
  const std::string wanted = output_of([] { conversions(3, Index{1} << 40, 2.0 / 3); });
  CHECK(wanted == Mentions{"100%\n-3|+0003|", "|odd   |abd|ab||"});
  CHECK(output_of([] { launch<conversions>(3, Index{1} << 40, 2.0 / 3).get(); }) == wanted);
}

[[device]] void report_some(std::span<const int> x) {
  vcc::parallel_for(std::ssize(x), [&](Index i) {
    for (int turn = 0; turn < x[i] - 5; ++turn)
      std::printf("cell %ld, turn %d of %s\n", i, turn, x[i] == 6 ? "one" : "several");
  });
}

TEST_CASE("each call's text from a parallel loop is whole, and there once") {
  const auto lines_of = [](const std::string& text) {
    std::multiset<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.insert(line);
    return lines;
  };
  const Ints x = hashed_cells<int>(many() / 8, 8);
  const auto wanted = lines_of(output_of([&] { report_some(x); }));
  CHECK(wanted.size() > x.size() / 4);
  CHECK((lines_of(output_of([&] { launch<report_some>(x); })) == wanted));
}

constexpr int require_line = __LINE__ + 3;
[[device]] void last_words(int value) {
  std::printf("the value is %d\n", value);
  vcc::require(value < 5, "too large");
}

TEST_CASE("what was printed before a failure comes out, and the failure has its file and line") {
  std::string error;
  CHECK(output_of([&] { error = error_of([] { launch<last_words>(7).get(); }); }) == "the value is 7\n");
  CHECK(error.starts_with("printf_test.cpp:" + std::to_string(require_line) + ": too large"));
}

}  // namespace printing
