// Kernels that call into other people's libraries.
#include <sstream>

#include "harness/checks.hpp"
#include "harness/program.hpp"

namespace vcc::test {
namespace {

constexpr const char* eigen = "/usr/include/eigen3";

TEST_CASE("Eigen's minimum and maximum compile, for SSE and for AVX" * doctest::skip(!fs::exists(eigen))) {
  const Project project;
  write_program(project, R"(
#include <Eigen/Core>
#include <cstdio>
[[device]] std::array<float, 4> bounded(std::array<float, 4> values, float low, float high) {
  Eigen::Vector4f vector(values.data());
  vector = vector.cwiseMax(Eigen::Vector4f::Constant(low)).cwiseMin(Eigen::Vector4f::Constant(high));
  return {vector[0], vector[1], vector[2], vector[3]};
}
int main() {
  for (const float value : launch<bounded>(std::array{-5.0F, 0.5F, NAN, 9.0F}, 0, 1).get()) std::printf("%g ", value);
})");
  const std::string include = std::string(" -isystem ") + eigen;
  project.must("vcc build --target native,hexagon,cuda,opencl -- -mavx" + include);
  CHECK(project.must("VCC_FALLBACK=error CXXFLAGS='" + include + "' vcc run .").out == "0 0.5 nan 1 ");
}

TEST_CASE("the checks of the standard library's debug mode fail the launch") {
  const Project project;
  write_program(project, R"(
#include <cstdio>
[[device]] int copied(int begin, int end) {
  const int from[] = {1, 2, 3};
  int to[3] = {};
  std::copy(from + begin, from + end, to);
  return to[1];
}
int main() try {
  std::printf("%d ", launch<copied>(1, 3).get());
  launch<copied>(2, 1).get();
} catch (const Error& error) {
  std::puts(error.what());
})");
  CHECK(project.must("VCC_FALLBACK=error CXXFLAGS=-D_GLIBCXX_DEBUG vcc run .").out ==
        Mentions{"3 a check of the standard library failed"});
}

TEST_CASE("a refusal inside a library names the library's line, and every line is short") {
  const Project project;
  write_program(project, R"(
#include <map>
#include <typeinfo>
using Key = std::tuple<std::array<long, 3>, std::pair<unsigned long, unsigned long>, std::array<double, 2>>;
template <class T> int size_of() { std::map<T, T> cells; return cells[T()] < T(); }
[[device]] int mapped() { return size_of<Key>(); }
struct [[gnu::visibility("hidden")]] Far { virtual int key() const; }; struct Near : Far {};
[[device]] int named(int n) { const Far far; const Near near; return *typeid(n ? far : near).name(); }
)");
  const Outcome outcome = project.run("vcc build");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Mentions{"main.cpp:4:", "/bits/", "the library does that here", "size_of<...>",
                                "main.cpp:7:", "cannot read 'vtable for Far"});
  std::istringstream lines(outcome.err);
  for (std::string line; std::getline(lines, line);) CHECK_MESSAGE(line.size() < 200, line);
}

}  // namespace
}  // namespace vcc::test
