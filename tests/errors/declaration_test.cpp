// What cannot be a kernel, and what cannot be told apart.
#include "errors/marked_tree.hpp"
#include "harness/checks.hpp"

namespace vcc::test {
namespace {

constexpr const char* signatures = R"(
#include <vcc/vcc.hpp>
#include <string>
#include <vector>
using vcc::m;
inline constexpr vcc::Axis<"N"> N;
struct Node { int x; Node* next; };
struct Outer { Node inner[2]; };
class Closed { const char* name = ""; };
struct Mixed { vcc::View<int, m<N>> view; std::span<int> span; int* raw; };
struct Counted { Counted(const Counted&); int x; };
[[device]] void a(int,
                  vcc::HostTensor<int, m<N>> ^pixels) {}       // error: pixels HostTensor to_hbm
[[device]] void b(const std::vector<float>& weights) {}        // error: weights container span
[[device]] void c(float** ^rows) {}                            // error: rows pointer
[[device]] void d(std::span<Outer> ^list) {}                   // error: list 'inner.next' pointer index
[[device]] void e(std::tuple<int, Closed> nested) {}           // error: nested 'name' pointer
[[device]] void e2(Mixed mixed) {}                             // error: mixed 'raw' pointer
[[device]] void e3(Counted counted) {}                         // error: counted trivially
[[device]] void e4(vcc::View<std::string, m<N>> words) {}      // error: words container
[[device]] void e5(std::string_view text) {}                   // error: text span
void launches(std::span<Outer> list) { vcc::launch<d>(list).get(); }
[[device]] void f(int& total) {}                               // error: total reference
[[device]] void g(long double exact) {}                        // error: exact double
[[device]] void h(vcc::Context owned) {}                       // error: owned Context&
[[device]] vcc::View<int, m<N>> i(vcc::View<int, m<N>> x) { return x; }  // error: View result
[[device]] vcc::Context& j(vcc::Context& ctx) { return ctx; }            // error: Context result
[[device]] Node k() { return {}; }                                       // error: result 'next'
[[device]] std::span<int> k2(std::span<int> x) { return x; }             // error: span result
[[device]] vcc::HbmTensor<int, m<N>> l(vcc::Context& ctx) {              // error: axis parameter
  return ctx.alloc<int, m<N>>(N(1));
}
template <class T>
[[device]] void generic(T value) {}                            // error: value pointer
template void generic<void*>(void*);
template void generic<int>(int);
)";

constexpr const char* misplaced = R"(
struct Filter {
  [[vcc::device]] int member() { return 1; }  // error: static|member
};
[[vcc::device]] void variadic(int, ...) {}    // error: variable arguments
)";

constexpr const char* variable = R"(
[[vcc::device]] int variable;  // error: function
)";

constexpr const char* syntax = R"(
[[vcc::device]] int typo() { return ^undeclared; }  // error: undeclared
)";

constexpr const char* helper_a = R"(
inline int twin(int x) { return x + 1; }
inline int same(int x) { return x + 5; }
static int own(int x) { return x + 7; }
[[vcc::device]] int uses_twin(int x) { return twin(x); }
[[vcc::device]] int uses_same(int x) { return same(x) + own(x); }
int plain_twin() { return 1; }
[[vcc::device]] int uses_plain_twin() { return plain_twin(); }
[[vcc::device]] static int local_kernel() { return 1; }
int host_a() { return local_kernel(); }
)";

constexpr const char* helper_b = R"(
inline int twin(int x) { return x + 2; }
inline int same(int x) { return x + 5; }
static int own(int x) { return x + 8; }
int plain_twin() { return 2; }
[[vcc::device]] static int local_kernel() { return 2; }
int host_b(int x) { return twin(x) + same(x) + own(x) + local_kernel(); }
)";

const MarkedTree& tree() {
  static const MarkedTree built({{"signatures.cpp", signatures},
                                 {"misplaced.cpp", misplaced},
                                 {"variable.cpp", variable},
                                 {"syntax.cpp", syntax},
                                 {"helper_a.cpp", helper_a},
                                 {"helper_b.cpp", helper_b}});
  return built;
}

// The first error about `name`, with its notes.
std::string error_about(const std::string& name) {
  const std::string& text = tree().outcome().err;
  for (std::size_t at = text.find("error: "); at != std::string::npos;) {
    const std::size_t start = text.rfind('\n', at) + 1;
    const std::size_t end = text.find('\n', at);
    at = text.find("error: ", end);
    if (text.substr(start, end - start).find(name) != std::string::npos)
      return text.substr(start, text.rfind('\n', at) - start);
  }
  return "";
}

TEST_CASE("a bad parameter or result is refused by name, with what to use instead") {
  tree().check("signatures.cpp");
  CHECK(tree().project().has("vcc-out/main/generic.bin"));
}

TEST_CASE("the mark is refused on what cannot be launched") {
  tree().check("misplaced.cpp");
  tree().check("variable.cpp");
}

TEST_CASE("a source error is reported as Clang reports it") { tree().check("syntax.cpp"); }

TEST_CASE("a helper with two different definitions is refused, and both files are named") {
  CHECK(error_about("'twin") == Mentions{"helper_a.cpp", "helper_b.cpp"});
  CHECK(error_about("'plain_twin") == Mentions{"helper_a.cpp", "helper_b.cpp"});
  CHECK_FALSE(tree().project().has("vcc-out/main/uses_twin.bin"));
  CHECK_FALSE(tree().project().has("vcc-out/main/uses_plain_twin.bin"));
}

TEST_CASE("equal definitions, and static helpers of one name, are no conflict") {
  CHECK(tree().project().has("vcc-out/main/uses_same.bin"));
}

TEST_CASE("static kernels of one name in two files are refused, and both files are named") {
  CHECK(error_about("local_kernel") == Mentions{"helper_a.cpp", "helper_b.cpp"});
  CHECK_FALSE(tree().project().has("vcc-out/main/local_kernel.bin"));
}

}  // namespace
}  // namespace vcc::test
