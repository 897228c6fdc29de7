// Mistakes that a stock compiler catches by itself.
#include <string>

#include "harness/checks.hpp"
#include "harness/project.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

constexpr const char* mistakes = R"(
#include <vcc/vcc.hpp>
#include <vector>
using vcc::m;
inline constexpr vcc::Axis<"N"> N;
inline constexpr vcc::Axis<"Row"> Row;
using Host = vcc::HostTensor<int, m<N>>;
using Ints = vcc::View<int, m<N>>;
struct Point { int x; };

[[device]] void takes_host(int, const Host&);
[[device]] void takes_vector(int, int, std::vector<int>);
[[device]] void takes_pointer(float*);
[[device]] void takes_struct(Point);
[[device]] Ints returns_view(Ints);
[[device]] vcc::HbmTensor<int, m<Row>> invents_axis(Ints);
[[device]] void good(Ints);

void a(Host& host) { vcc::launch<takes_host>(1, host); }
void b(std::vector<int>& values) { vcc::launch<takes_vector>(1, 2, values); }
void c(float* pointer) { vcc::launch<takes_pointer>(pointer); }
void d() { vcc::launch<takes_struct>(Point{}); }
void e(Ints x) { vcc::launch<returns_view>(x); }
void f(Ints x) { vcc::launch<invents_axis>(x); }
void g(Host& host) { vcc::launch<good>(host); }
void h(vcc::View<const int, m<N>> x) { vcc::launch<good>(x); }
void i(Ints x) { vcc::launch<good>(x, x); }
void j(vcc::Context& ctx, Ints x, vcc::View<int, m<Row>> y) { ctx.copy(x, y); }
vcc::View<int, m<N, N>> twice;
)";

void check_mistakes(const std::string& compiler) {
  const Project project;
  project.write("main.cpp", mistakes);
  const Outcome outcome = project.run(compiler + " -std=c++20 -fsyntax-only main.cpp $(pkg-config --cflags vcc)");
  CHECK(outcome.status == 1);
  INFO(outcome.err);
  for (const char* words :
       {"KernelParameter<2, const vcc::HostTensor", "parameter: a HostTensor stays on the host",
        "KernelParameter<3, std::vector", "parameter: a container stays on the host", "parameter: a pointer",
        "parameter: a user-defined type", "result: a View", "result: each run-time axis",
        "argument: a HostTensor stays on the host; pass tensor.to_hbm(ctx)", "not const if the kernel writes it",
        "number of arguments", "an axis that the target lacks", "an axis appears twice"}) {
    CAPTURE(words);
    CHECK(occurrences(outcome.err, words) > 0);
  }
}

TEST_CASE("g++ names a bad parameter, result or argument, and what to use instead" *
          doctest::skip(!is_installed("g++"))) {
  check_mistakes("g++");
}

TEST_CASE("clang++ names a bad parameter, result or argument, and what to use instead") {
  check_mistakes(shell_quoted(VCC_CLANG));
}

}  // namespace
}  // namespace vcc::test
