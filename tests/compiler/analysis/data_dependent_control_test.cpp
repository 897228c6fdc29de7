// Which tensors' data a kernel indexes or loops by, as `vcc inspect` reports it.
#include <nlohmann/json.hpp>

#include <map>

#include "harness/checks.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

TEST_CASE("data that decides an address, a count, a size or a divisor controls, and other data does not") {
  const std::vector<std::pair<std::string, std::string>> bodies{
      {"parallel_for(n, [&](Index i) { y(i) += a(i) * b(i); });", ""},
      {"parallel_for(n, [&](Index i) { y(i) = a(i) > 0 ? a(i) / 3 : 0; });", ""},
      {"parallel_for(n, [&](Index i) { if (a(i) > 0) y(i + 1) = b(i); });", "a"},
      {"if (b(0) != 0) parallel_for(n, [&](Index i) { y(i + 1) = a(i); });", "b"},
      {"for (Index i = 0; i < n; ++i) { require(a(i) > 0, \"positive\"); y(i) = a(i); }", ""},
      {"int top = reduce_max(n, [&](Index i) { return a(i); }); parallel_for(n, [&](Index i) { y(i) = top; });", ""},
      {"parallel_for(n, [&](Index i) { y(i) = b(a(i)); });", "a"},
      {"parallel_for(n, [&](Index i) { atomic_add(y(a(i)), b(i)); });", "a"},
      {"parallel_for(n, [&](Index i) { y(i) = a(i) / b(i); });", "b"},
      {"parallel_for(a(0), [&](Index i) { y(i) = b(i); });", "a"},
      {"parallel_for(n, [&](Index i) { for (int k = b(i); k != 1; k = k % 2 ? 3 * k + 1 : k / 2) y(i) += a(i); });",
       "b"},
      {"Index i = 0; while (a(i) != 0) ++i; y(0) = int(i);", "a"},
      {"y(reduce_max(n, [&](Index i) { return b(i); })) = a(0);", "b"},
      {"Index kept = 0; for (Index i = 0; i < n; ++i) if (a(i) > 0) y(kept++) = b(i);", "a"},
      {"auto s = ctx.alloc<int, m<N>>(N(n)); auto v = s.view(); parallel_for(n, [&](Index i) { v(i) = a(i); });"
       "parallel_for(n, [&](Index i) { y(i) = b(v(i)); });",
       "a"},
      {"auto s = ctx.alloc<int, m<N>>(N(b(0))); s.view()(n) = 1; y(0) = s.view()(n / 2);", "b"},
      {"int local[64] = {}; for (Index i = 0; i < n; ++i) if (b(i)) local[i % 64] = 5; y(local[n % 64]) = a(0);", "b"},
      {"parallel_for(n, [&](Index i) { y(i) = a(i); }); parallel_for(n, [&](Index i) { y(i) = b(y(i)); });", "a b y"},
  };
  std::string source;
  for (std::size_t i = 0; i < bodies.size(); ++i)
    source += cat("\n[[device]] void k", i,
                  "(Context& ctx, View<const int, m<N>> a, View<const int, m<N>> b, View<int, m<N>> y) {",
                  "const Index n = y.extent(N);", bodies[i].first, "}");
  const Project project;
  write_program(project, source);
  project.must("vcc build");
  const auto report = nlohmann::json::parse(project.must("vcc inspect --json vcc-out").out);
  REQUIRE(report.at("kernels").size() == bodies.size());
  for (const auto& kernel : report.at("kernels")) {
    const auto& body = bodies.at(std::stoul(kernel.at("name").get<std::string>().substr(1)));
    INFO(body.first);
    CHECK(join(kernel.at("steered_by").get<std::vector<std::string>>(), " ") == body.second);
  }
}

}  // namespace
}  // namespace vcc::test
