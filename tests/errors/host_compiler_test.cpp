// Mistakes that a stock compiler catches by itself.
#include <regex>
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
struct Node { Node* next; };

[[device]] void takes_host(int, const Host&);
[[device]] void takes_vector(int, int, std::vector<int>);
[[device]] void takes_pointer(float*);
[[device]] void takes_struct(Node);
[[device]] Ints returns_view(Ints);
[[device]] vcc::HbmTensor<int, m<Row>> invents_axis(Ints);
[[device]] void good(Ints);

void a(Host& host) { vcc::launch<takes_host>(1, host); }
void b(std::vector<int>& values) { vcc::launch<takes_vector>(1, 2, values); }
void c(float* pointer) { vcc::launch<takes_pointer>(pointer); }
void d() { vcc::launch<takes_struct>(Node{}); }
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
       {"KernelParameter<2, const ", "a HostTensor stays on the host; take", "KernelParameter<3, std::vector",
        "a container stays on the host", "a bare pointer has no size", "a pointer or a container in a struct",
        "cannot be a result", "each run-time axis", "a HostTensor stays on the host; pass tensor.to_hbm(ctx)",
        "not const if the kernel writes it", "number of arguments", "an axis that the target lacks",
        "an axis appears twice"}) {
    CAPTURE(words);
    CHECK(occurrences(outcome.err, words) > 0);
  }
  for (int line = 19; line <= 27; ++line) {
    CAPTURE(line);
    const std::regex error(cat("main.cpp:", line, ":[0-9]+: error"));
    CHECK(std::distance(std::sregex_iterator(outcome.err.begin(), outcome.err.end(), error), {}) == 1);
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
